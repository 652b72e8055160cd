"""ONNX graphs of DINOv2-small, SigLIP-base and MobileNetV2, built from their published weights."""

from collections.abc import Mapping, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

Weights = Mapping[str, NDArray[Any]]

LAYERS = 12
HEAD_WIDTH = 64
# Without VNNI, x86 adds pairs of uint8 x int8 products in 16 bits. They fit with 7-bit weights.
WEIGHT_LIMIT = 63
MOBILENET_STAGES = ((1, 1), (2, 2), (3, 2), (4, 2), (3, 1), (3, 2), (1, 1))  # blocks, stride


class _Graph:
    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def __call__(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Adds one node and returns its output's name. Arrays become constants."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def model(self, inputs: Mapping[str, int], outputs: Sequence[str]) -> ModelProto:
        """`inputs` gives the number of axes of each."""
        graph = helper.make_graph(
            self._nodes,
            "showtell",
            [
                helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * axes)
                for name, axes in inputs.items()
            ],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        sets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=sets, ir_version=8)


class _Transformer(_Graph):
    def __init__(self, weights: Weights, int8: bool) -> None:
        super().__init__()
        self._weights, self._int8 = weights, int8

    def norm(self, tokens: str, name: str) -> str:
        scale, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self("LayerNormalization", tokens, scale, bias, epsilon=1e-6)

    def linear(self, tokens: str, name: str, gain: str | None = None, each: bool = False) -> str:
        """With `each`, every token is rounded on its own scale, so outliers spoil no others."""
        matrix, bias = self._weights[f"{name}.weight"].T, self._weights[f"{name}.bias"]
        if gain:
            matrix, bias = matrix * self._weights[gain], bias * self._weights[gain]
        if not self._int8:
            return self("Add", self("MatMul", tokens, matrix), bias)
        step = np.abs(matrix).max(axis=0).clip(1e-12) / WEIGHT_LIMIT
        levels = np.round(matrix / step).astype(np.int8)
        if not each:
            return self.fused("DynamicQuantizeMatMul", tokens, levels, step, "", bias)
        scales = self("ReduceMax", self("Abs", tokens), axes=[-1])
        scaled = self.fused("DynamicQuantizeMatMul", self("Div", tokens, scales), levels, step)
        return self("Add", self("Mul", scaled, scales), bias)

    def fused(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Adds one of ONNX Runtime's own operators."""
        return self(operator, *inputs, domain="com.microsoft", **attributes)


def dinov2(weights: Weights, taps: Sequence[int], int8: bool) -> ModelProto:
    """From the embedded tokens (1 x n x 384) to the normalised ones after each layer of `taps`."""
    add, tokens, outputs = _Transformer(weights, int8), "tokens", []
    for index in range(max(taps)):
        layer = f"encoder.layer.{index}"
        normed = add.norm(tokens, f"{layer}.norm1")
        parts = [
            add.linear(normed, f"{layer}.attention.attention.{part}")
            for part in ("query", "key", "value")
        ]
        mixed = add.fused("MultiHeadAttention", *parts, num_heads=6)
        gain = f"{layer}.layer_scale1.lambda1"
        tokens = add("Add", tokens, add.linear(mixed, f"{layer}.attention.output.dense", gain))
        hidden = add.linear(add.norm(tokens, f"{layer}.norm2"), f"{layer}.mlp.fc1")
        gain = f"{layer}.layer_scale2.lambda1"
        tokens = add("Add", tokens, add.linear(add.fused("Gelu", hidden), f"{layer}.mlp.fc2", gain))
        if index + 1 in taps:
            outputs.append(add.norm(tokens, "layernorm"))
    return add.model({"tokens": 3}, outputs)


def siglip(weights: Weights, grid: int, taps: Sequence[int], int8: bool) -> ModelProto:
    """From a square's patches (1 x `grid`² x 768) to each tap's tokens, and the pooled output."""
    add = _Transformer(weights, int8)

    def perceptron(tokens: str, norm: str, name: str) -> str:
        hidden = add.fused("FastGelu", add.linear(add.norm(tokens, norm), f"{name}.fc1", each=True))
        return add("Add", tokens, add.linear(hidden, f"{name}.fc2", each=True))

    kernel = weights["embeddings.patch_embedding.weight"]
    planes = weights["embeddings.position_embedding.weight"].T.reshape(-1, 14, 14)
    places = np.dstack([cv2.resize(p, (grid, grid), interpolation=cv2.INTER_CUBIC) for p in planes])
    offsets = places.reshape(grid**2, -1) + weights["embeddings.patch_embedding.bias"]
    tokens = add("Add", add("MatMul", "patches", kernel.reshape(len(kernel), -1).T), offsets)
    outputs = []
    for index in range(LAYERS):
        layer = f"encoder.layers.{index}"
        normed = add.norm(tokens, f"{layer}.layer_norm1")
        parts = [add.linear(normed, f"{layer}.self_attn.{part}_proj", each=True) for part in "qkv"]
        mixed = add.fused("MultiHeadAttention", *parts, num_heads=12)
        tokens = add("Add", tokens, add.linear(mixed, f"{layer}.self_attn.out_proj", each=True))
        tokens = perceptron(tokens, f"{layer}.layer_norm2", f"{layer}.mlp")
        if index + 1 in taps:
            outputs.append(add.norm(tokens, "post_layernorm"))
    pooled = _attention_pool(add, weights, add.norm(tokens, "post_layernorm"))
    return add.model({"patches": 3}, [*outputs, perceptron(pooled, "head.layernorm", "head.mlp")])


def _attention_pool(add: _Transformer, weights: Weights, tokens: str) -> str:
    """The one query is constant, so keys and values need not be computed for every token."""
    queries, keys, values = weights["head.attention.in_proj_weight"].reshape(3, -1, HEAD_WIDTH, 768)
    query_bias, _, value_bias = weights["head.attention.in_proj_bias"].reshape(3, -1, 1, HEAD_WIDTH)
    query = weights["head.probe"] @ queries.transpose(0, 2, 1) + query_bias
    # In this order, the result does not depend on the number of threads.
    by_token = add("MatMul", tokens, (query @ keys / HEAD_WIDTH**0.5)[:, 0].T)
    scores = add("Transpose", by_token, perm=[2, 0, 1])
    means = add("MatMul", add("Softmax", scores), tokens)
    heads = add("Add", add("MatMul", means, values.transpose(0, 2, 1)), value_bias)
    joined = add("Reshape", heads, np.array([1, 1, -1], np.int64))
    return add.linear(joined, "head.attention.out_proj")


def mobilenet(weights: Weights) -> ModelProto:
    """From a picture (1 x 3 x height x width) to the last layer's maps."""
    add = _Graph()

    def convolve(maps: str, name: str, norm: str, stride: int = 1, linear: bool = False) -> str:
        kernel = weights[f"{name}.weight"]
        gain = weights[f"{norm}.weight"] / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
        maps = add(
            "Conv",
            maps,
            kernel * gain[:, None, None, None],
            weights[f"{norm}.bias"] - weights[f"{norm}.running_mean"] * gain,
            strides=[stride] * 2,
            pads=[kernel.shape[-1] // 2] * 4,
            group=len(kernel) if kernel.shape[1] == 1 else 1,
        )
        if linear:
            return maps
        return add("Clip", maps, np.array(0, np.float32), np.array(6, np.float32))

    maps = convolve("picture", "conv_stem", "bn1", stride=2)
    maps = convolve(maps, "blocks.0.0.conv_dw", "blocks.0.0.bn1")
    maps = convolve(maps, "blocks.0.0.conv_pw", "blocks.0.0.bn2", linear=True)
    for stage, (blocks, stride) in enumerate(MOBILENET_STAGES[1:], start=1):
        for index in range(blocks):
            block = f"blocks.{stage}.{index}"
            inner = convolve(maps, f"{block}.conv_pw", f"{block}.bn1")
            inner = convolve(inner, f"{block}.conv_dw", f"{block}.bn2", 1 if index else stride)
            inner = convolve(inner, f"{block}.conv_pwl", f"{block}.bn3", linear=True)
            maps = add("Add", maps, inner) if index else inner
    return add.model({"picture": 4}, [convolve(maps, "conv_head", "bn2")])
