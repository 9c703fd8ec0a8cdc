"""The paper's classical pipelines: proposals, features and a classifier. paper.py runs this in its own environment."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from time import process_time

import cv2
import numpy as np
import yaml
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

SIDE, LARGEST = 32, 48  # of a crop, and of a proposal
BACKGROUND_A_CELL = 24
MIN_CONFIDENCE = 0.3
hog, sift = cv2.HOGDescriptor((SIDE, SIDE), (16, 16), (8, 8), (8, 8), 9), cv2.SIFT_create()


def selective_search(image: np.ndarray) -> np.ndarray:
    search = cv2.ximgproc.segmentation.createSelectiveSearchSegmentation()
    search.setBaseImage(cv2.cvtColor(image, cv2.COLOR_GRAY2BGR))
    search.switchToSingleStrategy(200, 0.4)
    search.addGraphSegmentation(cv2.ximgproc.segmentation.createGraphSegmentation(0.4, 600, 6))  # for small marks
    return search.process()


def edge_boxes(image: np.ndarray) -> np.ndarray:
    dx, dy = (cv2.Sobel(image, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    strength = np.hypot(dx, dy)
    edges = strength / strength.max() * (cv2.Canny(image, 60, 160) > 0)
    finder = cv2.ximgproc.createEdgeBoxes(0.65, 0.8, minScore=0.02, maxBoxes=600, maxAspectRatio=8, minBoxArea=24)
    return finder.getBoundingBoxes(edges, np.arctan2(dy, dx) % np.float32(np.pi))[0]


def proposals(method: Callable, image: np.ndarray) -> np.ndarray:
    """Each is drawn in to its ink, as the true boxes are."""
    ink, boxes = cv2.threshold(image, 0, 1, cv2.THRESH_OTSU | cv2.THRESH_BINARY_INV)[1], set()
    for x, y, width, height in np.reshape(method(image), (-1, 4)).astype(int).tolist():
        left, top, wide, high = cv2.boundingRect(ink[y : y + height, x : x + width])
        if 0 < wide <= LARGEST and high <= LARGEST:
            boxes.add((x + left, y + top, x + left + wide, y + top + high))
    return np.array(sorted(boxes), float).reshape(-1, 4)


def crop(image: np.ndarray, box: np.ndarray) -> np.ndarray:
    side = round(max(box[2] - box[0], box[3] - box[1], 12) * 1.2)
    centre = tuple(((box[:2] + box[2:]) / 2 - 0.5).clip(0, np.array(image.shape[::-1]) - 1))
    return cv2.resize(cv2.getRectSubPix(image, (side, side), centre), (SIDE, SIDE))


def features(kind: str, image: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """With the sides of the box, which scaling hides."""
    point = [cv2.KeyPoint(SIDE / 2, SIDE / 2, SIDE / 6, 0)]
    crops = (crop(image, box) for box in boxes)
    rows = [hog.compute(own).ravel() if kind == "HOG" else sift.compute(own, point)[1][0] / 170 for own in crops]
    return np.hstack(
        [np.reshape(rows, (len(boxes), 324 if kind == "HOG" else 128)), np.log(boxes[:, 2:] - boxes[:, :2])]
    )


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    sides = np.minimum(first[:, None, 2:], second[:, 2:]) - np.maximum(first[:, None, :2], second[:, :2])
    shared, own = sides.clip(0).prod(2), [(boxes[:, 2:] - boxes[:, :2]).prod(1) for boxes in (first, second)]
    return shared / (own[0][:, None] + own[1] - shared)


def cells(folder: Path, split: str) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    found = []
    for path in sorted(folder.glob(f"images/{split}/*.png")):
        image = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        rows = np.array((folder / f"labels/{split}/{path.stem}.txt").read_text().split(), float).reshape(-1, 5)
        boxes = np.hstack([rows[:, 1:3] - rows[:, 3:] / 2, rows[:, 1:3] + rows[:, 3:] / 2]) * (image.shape[::-1] * 2)
        found.append((image, boxes, rows[:, 0].astype(int)))
    return found


def examples(method: Callable, training: list, background: int) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The true boxes, the best proposal for each, and some proposals that fit none."""
    rng, chosen = np.random.default_rng(0), []
    for image, truths, classes in training:
        boxes = proposals(method, image)
        if len(boxes) and len(truths):
            shared = overlaps(boxes, truths)
            found, wrong = shared.max(0) >= 0.5, rng.permutation(boxes[shared.max(1) < 0.45])[:BACKGROUND_A_CELL]
            labels = np.r_[classes, classes[found], np.full(len(wrong), background)]
            chosen.append((image, np.vstack([truths, boxes[shared.argmax(0)[found]], wrong]), labels))
    return chosen


def detections(model: object, boxes: np.ndarray, described: np.ndarray, names: list[str]) -> list[list]:
    if not len(boxes):
        return []
    if hasattr(model, "predict_proba"):
        scores = model.predict_proba(described)
    else:  # an SVM's margin over the background
        margins = model.decision_function(described)
        scores = np.exp(margins - margins.max(1, keepdims=True))
        scores /= scores.sum(1, keepdims=True)
    classes, confidence, kept = model.classes_[scores.argmax(1)], scores.max(1), []
    for row in np.argsort(-confidence):
        if classes[row] < len(names) and confidence[row] > MIN_CONFIDENCE:
            kept += [row] * bool((overlaps(boxes[[row]], boxes[kept]) < 0.3).all())
    return [[names[classes[row]], *boxes[row].tolist(), float(confidence[row])] for row in kept]


def main(runs: Path) -> None:
    names = list(yaml.safe_load((runs / "cells/data.yaml").read_bytes())["names"].values())
    training, test = cells(runs / "cells", "train"), [image for image, *_ in cells(runs / "cells", "val")]
    for title, method in (("Selective Search", selective_search), ("Edge Boxes", edge_boxes)):
        if (runs / f"{title}, SIFT, softmax.json").exists():
            continue
        chosen, start = examples(method, training, len(names)), process_time()
        proposed = [proposals(method, image) for image in test]
        proposing = process_time() - start
        for kind in ("HOG", "SIFT"):
            x = np.vstack([features(kind, image, boxes) for image, boxes, _ in chosen]).astype(np.float32)
            y, start = np.concatenate([labels for *_, labels in chosen]), process_time()
            described = [features(kind, *pair).astype(np.float32) for pair in zip(test, proposed, strict=True)]
            preparing = proposing + process_time() - start
            for name, model in (
                ("KNN", make_pipeline(PCA(64), KNeighborsClassifier(5, weights="distance"))),
                ("SVM", make_pipeline(PCA(64), SVC(C=10, cache_size=1000))),
                ("softmax", make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=200))),
            ):
                model.fit(x, y)
                start = process_time()
                found = [detections(model, *pair, names) for pair in zip(proposed, described, strict=True)]
                result = {"seconds": (preparing + process_time() - start) / len(test), "found": found}
                (runs / f"{title}, {kind}, {name}.json").write_text(json.dumps(result))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main(Path(sys.argv[1]))
