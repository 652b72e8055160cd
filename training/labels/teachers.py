"""Three pretrained networks that label pictures, and that the product itself does not need.

DETR finds people and everyday things, DINOv2's class attention says which thing a picture is
about, and SAM 2.1 draws the outlines.
"""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
import torch
from transformers import DetrForObjectDetection, Dinov2Model, Sam2Config, Sam2Model

from showtell_common.imaging.regions import Map
from showtell_proto.base import Image
from showtell_vision.networks.runtime import PATCH, normalise
from training.labels.sources import Box, Corners

SAM = "facebook/sam2.1-hiera-tiny", "de431c4043854a71d8101e17995dfe596bf101a5"
DETR = "facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"
DINOV2 = "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"
SAM_SIDE = 448
"""A multiple of SAM's attention windows, so that none of its time goes into padding."""
MASK_SIDE = SAM_SIDE // 4
DETR_SIDE, ATTENTION_PATCHES = 320, 16
UNUSED_IDS = {12, 26, 29, 30, 45, 66, 68, 69, 71, 83}
COCO_IDS = [number for number in range(1, 91) if number not in UNUSED_IDS]
"""DETR's id of each of COCO's 80 classes."""


class Teachers:
    def __init__(self) -> None:
        config: Any = Sam2Config.from_pretrained(SAM[0], revision=SAM[1])
        config.prompt_encoder_config.image_size = SAM_SIDE
        config.vision_config.backbone_feature_sizes = [[SAM_SIDE // n] * 2 for n in (4, 8, 16)]
        self._sam = Sam2Model.from_pretrained(SAM[0], revision=SAM[1], config=config)
        int8 = {torch.nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
        torch.ao.quantization.quantize_dynamic(self._sam.vision_encoder, int8, inplace=True)
        self._detr = DetrForObjectDetection.from_pretrained(DETR[0], revision=DETR[1])
        self._dinov2 = Dinov2Model.from_pretrained(
            DINOV2[0], revision=DINOV2[1], attn_implementation="eager"
        )
        for network in (self._sam, self._detr, self._dinov2):
            network.requires_grad_(False)

    def detect(self, picture: Image) -> list[tuple[float, Box]]:
        """DETR's boxes with their scores, the best first. Kinds are COCO's 80 classes."""
        found = self._detr(_tensor(picture, DETR_SIDE))
        chances = found.logits[0].softmax(-1)[:, COCO_IDS].numpy()
        middles, sizes = np.split(found.pred_boxes[0].numpy(), 2, axis=1)
        corners = np.hstack([middles - sizes / 2, middles + sizes / 2]).clip(0, 1).tolist()
        return [
            (float(chances[each].max()), Box(tuple(corners[each]), int(chances[each].argmax())))
            for each in np.argsort(-chances.max(axis=1))[:20]
        ]

    def embed(self, picture: Image) -> Any:
        return self._sam.get_image_embeddings(_tensor(picture, SAM_SIDE))

    def outline_boxes(self, embedded: Any, boxes: Sequence[Corners]) -> tuple[Map, Map]:
        """SAM's logits for each box, which are positive inside, and its scores."""
        if not boxes:
            return np.zeros((0, MASK_SIDE, MASK_SIDE), np.float32), np.zeros(0)
        return self._outline(embedded, False, input_boxes=torch.tensor([boxes]).float() * SAM_SIDE)

    def outline_points(self, embedded: Any, points: Sequence[Any]) -> tuple[Map, Map]:
        """Three outlines for each point, from a part to the whole, and their scores."""
        prompts = torch.tensor([[[list(point)] for point in points]]).float() * SAM_SIDE
        return self._outline(embedded, True, input_points=prompts)

    def _outline(self, embedded: Any, several: bool, **prompts: Any) -> tuple[Map, Map]:
        made = self._sam(image_embeddings=embedded, multimask_output=several, **prompts)
        masks = made.pred_masks.numpy().reshape(-1, MASK_SIDE, MASK_SIDE)
        return masks, made.iou_scores.numpy().ravel()

    def attention(self, picture: Image) -> Map:
        """The class token's attention, spread over the patches that look alike."""
        seen = self._dinov2(_tensor(picture, ATTENTION_PATCHES * PATCH), output_attentions=True)
        attention = seen.attentions[-1][0, :, 0, 1:].mean(0).numpy()
        attention = np.sqrt(np.minimum(attention, np.percentile(attention, 97)))
        tokens = torch.nn.functional.normalize(seen.last_hidden_state[0, 1:]).numpy()
        affinity = np.exp((tokens @ tokens.T - 1) / 0.15)
        affinity /= affinity.sum(axis=1, keepdims=True)
        spread = affinity @ affinity @ attention
        grid = (spread - spread.min()).reshape(ATTENTION_PATCHES, -1)
        return np.asarray(cv2.resize(grid, (MASK_SIDE, MASK_SIDE)))


def _tensor(picture: Image, side: int) -> Any:
    resized = cv2.resize(picture, (side, side), interpolation=cv2.INTER_AREA)
    return torch.from_numpy(normalise(resized))[None]
