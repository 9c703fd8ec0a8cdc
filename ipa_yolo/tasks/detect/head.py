"""Heads with anchor boxes on a grid that has its own stride along each axis."""

import torch
from torch import Tensor, nn
from torch.nn.functional import relu
from ultralytics.nn.modules import Conv

from ipa_yolo.sample import TEXT_SIZE

MIN_OBJECTNESS = 0.3
GUESSES = 4
BASELINE_UNIT = 8  # pixels
GEOMETRY = 7  # offsets in x and y, width, height, baseline, type size, and whether a word starts
# The cells, as (row, column) steps, that a candidate is described from.
NEIGHBOURS = ((0, 0), (0, -2), (0, 2), (-1, 0), (1, 0))
Sources = list[tuple[int, int]]  # the channels and stride of each feature map, finest first


def _spread(maps: Tensor, columns: int) -> Tensor:
    """Deal the channels of each cell out to this many cells in a row. With channels last, nothing has to move."""
    count, _, rows, width = maps.shape  # with unflatten, an export would keep the size of its example
    return maps.permute(0, 2, 3, 1).reshape(count, rows, width * columns, -1)


class AnchorHead(nn.Module):
    """A slot is a cell with one of its anchors; slots are given as rows of image, row, column and anchor."""

    anchors: Tensor
    steps: Tensor
    loss_per_image = False  # rather than per glyph

    def __init__(self, stride: tuple[int, int], anchors: list[list[float]], classes: int) -> None:
        super().__init__()
        (self.stride_x, self.stride_y), self.anchor_sizes, self.classes = stride, anchors, classes
        self.register_buffer("anchors", torch.tensor(anchors, dtype=torch.float32), persistent=False)
        self.register_buffer("steps", torch.tensor(stride, dtype=torch.float32), persistent=False)

    def output_layers(self) -> list[nn.Module]:
        raise NotImplementedError

    def at(self, features: Tensor, slots: Tensor, grid: torch.Size) -> tuple[Tensor, Tensor]:
        """Raw geometry and class logits."""
        raise NotImplementedError

    def _cell_centres(self, slots: Tensor) -> Tensor:
        return (torch.stack([slots[:, 2], slots[:, 1]], 1) + 0.5) * self.steps

    def encode(self, slots: Tensor, boxes: Tensor, setting: Tensor) -> Tensor:
        """The raw geometry that `candidates` would turn into these boxes and their setting."""
        offset = ((boxes[:, :2] + boxes[:, 2:]) / 2 - self._cell_centres(slots)) / self.steps
        size = ((boxes[:, 2:] - boxes[:, :2]).clamp(min=1) / self.anchors[slots[:, 3]]).log()
        baseline = (setting[:, :1] - boxes[:, 3:]) / BASELINE_UNIT
        return torch.cat([offset, size, baseline, (setting[:, 1:2] / TEXT_SIZE).log(), setting[:, 2:]], 1)

    def candidates(self, features: Tensor, objectness: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Every likely slot, with no cap on their number, and its best classes with their probabilities.

        A row holds image, x0, y0, x1, y1, objectness, baseline, type size and the logit that a word starts.
        """
        scores = objectness.float().sigmoid()
        slots = (scores > MIN_OBJECTNESS).nonzero()
        raw, logits = self.at(features, slots, scores.shape)
        centres = self._cell_centres(slots) + raw[:, :2] * self.steps
        half = self.anchors.index_select(0, slots[:, 3]) * raw[:, 2:4].clamp(max=4).exp() / 2
        baseline = centres[:, 1:] + half[:, 1:] + raw[:, 4:5] * BASELINE_UNIT
        score = scores[slots.unbind(1)][:, None]
        columns = [slots[:, :1].float(), centres - half, centres + half, score, baseline]
        rows = torch.cat([*columns, TEXT_SIZE * raw[:, 5:6].clamp(-2, 2).exp(), raw[:, 6:]], 1)
        probabilities, classes = logits.softmax(1).topk(min(GUESSES, self.classes), 1)
        return rows, classes, probabilities


class GlyphHead(AnchorHead):
    """Objectness is computed for every slot, and all else only for likely slots.

    Glyphs cover few of the slots, so hundreds of classes cost little.
    """

    neighbours: Tensor

    def __init__(
        self, sources: Sources, stride: tuple[int, int], anchors: list[list[float]], classes: int, sizes: list[int]
    ) -> None:
        super().__init__(stride, anchors, classes)
        self.width, hidden = width, hidden = sizes
        self.register_buffer("neighbours", torch.tensor(NEIGHBOURS), persistent=False)
        self.laterals = nn.ModuleList()
        self.repeats = []  # how many rows and columns of the next finer grid each cell covers
        finer = (self.stride_y, self.stride_x)
        for channels, source_stride in sources:
            reached = (max(source_stride, self.stride_y), max(source_stride, self.stride_x))
            step = (reached[0] // source_stride, reached[1] // source_stride)
            kernel = max(step) + 1 if max(step) > 1 else 1
            # A cell gives each column that it covers features of its own.
            self.laterals.append(Conv(channels, width * reached[1] // self.stride_x, kernel, step, act=False))
            self.repeats.append((reached[0] // finer[0], reached[1] // self.stride_x))
            finer = reached
        self.mix = Conv(width, width, 3, act=nn.ReLU(inplace=True))
        self.objectness = nn.Conv2d(width, len(anchors), 1)
        self.describe = nn.Linear(width * len(NEIGHBOURS), hidden, bias=False)
        self.anchor_gain = nn.Parameter(torch.ones(len(anchors), hidden))
        self.anchor_bias = nn.Parameter(torch.zeros(len(anchors), hidden))
        self.geometry = nn.Linear(hidden, GEOMETRY)
        self.classify = nn.Linear(hidden, classes)
        nn.init.constant_(self.objectness.get_parameter("bias"), -4.0)
        # Zero is the neutral answer: the anchor's box, standing on the baseline, at the usual size, with no
        # opinion on spaces. A dataset that does not record how its text was set leaves those outputs there.
        nn.init.zeros_(self.geometry.weight)
        nn.init.zeros_(self.geometry.bias)

    def output_layers(self) -> list[nn.Module]:
        return [self.objectness, self.geometry, self.classify]

    def forward(self, maps: list[Tensor]) -> tuple[Tensor, Tensor]:
        """Features and objectness logits, both as (image, row, column, channel)."""
        grid = None
        for lateral, (rows, columns), source in reversed([*zip(self.laterals, self.repeats, maps, strict=True)]):
            own = _spread(lateral(source), columns)
            grid = own if grid is None else grid + own
            if rows > 1:
                grid = torch.stack([grid] * rows, 2).flatten(1, 2)
        features = self.mix(relu(grid).permute(0, 3, 1, 2))  # type: ignore[arg-type]
        return features.permute(0, 2, 3, 1), self.objectness(features).permute(0, 2, 3, 1)

    def at(self, features: Tensor, slots: Tensor, grid: torch.Size) -> tuple[Tensor, Tensor]:
        _, rows, columns, _ = grid
        image, row, column, anchor = slots.unbind(1)
        near_rows = (row[:, None] + self.neighbours[:, 0]).clamp(min=0).clamp(max=rows - 1)
        near_columns = (column[:, None] + self.neighbours[:, 1]).clamp(min=0).clamp(max=columns - 1)
        cells = (image[:, None] * rows + near_rows) * columns + near_columns
        around = features.reshape(-1, self.width).index_select(0, cells.flatten())
        gain, bias = self.anchor_gain.index_select(0, anchor), self.anchor_bias.index_select(0, anchor)
        hidden = relu(self.describe(around.reshape(-1, self.describe.in_features)) * gain + bias)
        return self.geometry(hidden).float(), self.classify(hidden).float()


class RegionHead(AnchorHead):
    """YOLOv2's: one convolution predicts everything for every slot.

    For a finer stride in x, a cell predicts several columns of slots, as the paper's AddBoxes layer does.
    """

    loss_per_image = True  # as the paper's rates expect

    def __init__(
        self, sources: Sources, stride: tuple[int, int], anchors: list[list[float]], classes: int, sizes: list[int]
    ) -> None:
        super().__init__(stride, anchors, classes)
        ((channels, source_stride),) = sources
        if sizes or not self.stride_x <= source_stride <= self.stride_y:
            raise ValueError(f"RegionHead takes no arguments, and needs stride_x <= {source_stride} <= stride_y")
        self.columns, step = source_stride // self.stride_x, (self.stride_y // source_stride, 1)
        self.outputs = 1 + GEOMETRY + classes
        self.predict = nn.Conv2d(channels, self.columns * len(anchors) * self.outputs, step, step)
        nn.init.zeros_(self.predict.weight)
        with torch.no_grad():
            self.predict.get_parameter("bias").zero_()[:: self.outputs] = -4.0

    def output_layers(self) -> list[nn.Module]:
        return [self.predict]

    def forward(self, maps: list[Tensor]) -> tuple[Tensor, Tensor]:
        cells = _spread(self.predict(maps[0]), self.columns)
        outputs = cells.reshape(*cells.shape[:3], -1, self.outputs)
        return outputs, outputs[..., 0]

    def at(self, features: Tensor, slots: Tensor, grid: torch.Size) -> tuple[Tensor, Tensor]:
        own = features[slots.unbind(1)].float()
        return own[:, 1 : 1 + GEOMETRY], own[:, 1 + GEOMETRY :]


HEADS = {"GlyphHead": GlyphHead, "RegionHead": RegionHead}
