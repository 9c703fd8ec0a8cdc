"""The YOLO-IPA head: anchor boxes on a grid with its own stride along each axis."""

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, relu
from ultralytics.nn.modules import Conv

from ipa_yolo.sample import TEXT_SIZE

MIN_OBJECTNESS = 0.3
GUESSES = 4
BASELINE_UNIT = 8  # pixels
# The cells, as (row, column) steps, that a candidate is described from.
NEIGHBOURS = ((0, 0), (0, -2), (0, 2), (-1, 0), (1, 0))


class GlyphHead(nn.Module):
    """Objectness is computed for every slot (a cell and an anchor), and all else only for likely slots.

    Glyphs cover few of the slots, so hundreds of classes cost little.
    """

    anchors: Tensor
    neighbours: Tensor

    def __init__(
        self,
        sources: list[tuple[int, int]],
        stride: tuple[int, int],
        anchors: list[list[float]],
        classes: int,
        width: int,
        hidden: int,
    ) -> None:
        """`sources` gives the channels and stride of each feature map, finest first; `stride` is x, y."""
        super().__init__()
        self.stride_x, self.stride_y = stride
        self.register_buffer("anchors", torch.tensor(anchors, dtype=torch.float32), persistent=False)
        self.register_buffer("neighbours", torch.tensor(NEIGHBOURS), persistent=False)
        self.laterals = nn.ModuleList()
        self.enlargements = []
        finer = (self.stride_y, self.stride_x)
        for channels, source_stride in sources:
            reached = (max(source_stride, self.stride_y), max(source_stride, self.stride_x))
            step = (reached[0] // source_stride, reached[1] // source_stride)
            kernel = max(step) + 1 if max(step) > 1 else 1
            self.laterals.append(Conv(channels, width, kernel, step, act=False))
            self.enlargements.append((reached[0] / finer[0], reached[1] / finer[1]))
            finer = reached
        self.mix = Conv(width, width, 3, act=nn.ReLU(inplace=True))
        self.objectness = nn.Conv2d(width, len(anchors), 1)
        self.describe = nn.Linear(width * len(NEIGHBOURS), hidden, bias=False)
        self.anchor_gain = nn.Parameter(torch.ones(len(anchors), hidden))
        self.anchor_bias = nn.Parameter(torch.zeros(len(anchors), hidden))
        self.geometry = nn.Linear(hidden, 7)
        self.classify = nn.Linear(hidden, classes)
        nn.init.constant_(self.objectness.get_parameter("bias"), -4.0)
        # Zero is the neutral answer: the anchor's box, standing on the baseline, at the usual size, with no
        # opinion on spaces. A dataset that does not record how its text was set leaves those outputs there.
        nn.init.zeros_(self.geometry.weight)
        nn.init.zeros_(self.geometry.bias)

    def forward(self, maps: list[Tensor]) -> tuple[Tensor, Tensor]:
        """Features and objectness logits, both as (image, row, column, channel)."""
        grid = None
        for lateral, enlargement, source in reversed([*zip(self.laterals, self.enlargements, maps, strict=True)]):
            grid = lateral(source) if grid is None else grid + lateral(source)
            if enlargement != (1, 1):
                grid = interpolate(grid, scale_factor=enlargement)
        features = self.mix(relu(grid))  # type: ignore[arg-type]
        return features.permute(0, 2, 3, 1), self.objectness(features).permute(0, 2, 3, 1)

    def at(self, features: Tensor, slots: Tensor) -> tuple[Tensor, Tensor]:
        """Raw geometry and class logits for slots, which are rows of image, row, column and anchor."""
        _, rows, columns, width = features.shape
        image, row, column, anchor = slots.unbind(1)
        near_rows = (row[:, None] + self.neighbours[:, 0]).clamp(min=0).clamp(max=rows - 1)
        near_columns = (column[:, None] + self.neighbours[:, 1]).clamp(min=0).clamp(max=columns - 1)
        cells = (image[:, None] * rows + near_rows) * columns + near_columns
        around = features.reshape(-1, width).index_select(0, cells.flatten()).reshape(-1, self.describe.in_features)
        gain, bias = self.anchor_gain.index_select(0, anchor), self.anchor_bias.index_select(0, anchor)
        hidden = relu(self.describe(around) * gain + bias)
        return self.geometry(hidden).float(), self.classify(hidden).float()

    def _cell_centres(self, slots: Tensor) -> tuple[Tensor, Tensor]:
        stride = self.anchors.new_tensor([self.stride_x, self.stride_y])
        return (torch.stack([slots[:, 2], slots[:, 1]], 1) + 0.5) * stride, stride

    def encode(self, slots: Tensor, boxes: Tensor, setting: Tensor) -> Tensor:
        """The raw geometry that `candidates` would turn into these boxes and their setting."""
        centres, stride = self._cell_centres(slots)
        offset = ((boxes[:, :2] + boxes[:, 2:]) / 2 - centres) / stride
        size = ((boxes[:, 2:] - boxes[:, :2]).clamp(min=1) / self.anchors[slots[:, 3]]).log()
        baseline = (setting[:, :1] - boxes[:, 3:]) / BASELINE_UNIT
        return torch.cat([offset, size, baseline, (setting[:, 1:2] / TEXT_SIZE).log(), setting[:, 2:]], 1)

    def candidates(self, features: Tensor, objectness: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Every likely slot, with no cap on their number, and its best classes with their probabilities.

        A row holds image, x0, y0, x1, y1, objectness, baseline, type size and the logit that a word starts.
        """
        scores = objectness.float().sigmoid()
        slots = (scores > MIN_OBJECTNESS).nonzero()
        raw, logits = self.at(features, slots)
        centres, stride = self._cell_centres(slots)
        centres = centres + raw[:, :2] * stride
        half = self.anchors.index_select(0, slots[:, 3]) * raw[:, 2:4].clamp(max=4).exp() / 2
        baseline = centres[:, 1:] + half[:, 1:] + raw[:, 4:5] * BASELINE_UNIT
        score = scores[slots.unbind(1)][:, None]
        columns = [slots[:, :1].float(), centres - half, centres + half, score, baseline]
        rows = torch.cat([*columns, TEXT_SIZE * raw[:, 5:6].clamp(-2, 2).exp(), raw[:, 6:]], 1)
        probabilities, classes = logits.softmax(1).topk(min(GUESSES, self.classify.out_features), 1)
        return rows, classes, probabilities
