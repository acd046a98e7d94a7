"""The backbones as their papers give them, layer by layer, to hold the fast ones to."""

import torch
from torch.nn import functional

MIXED = {
    "3b": (192, 64, 96, 128, 16, 32, 32),
    "3c": (256, 128, 128, 192, 32, 96, 64),
    "4b": (480, 192, 96, 208, 16, 48, 64),
    "4c": (512, 160, 112, 224, 24, 64, 64),
    "4d": (512, 128, 128, 256, 24, 64, 64),
    "4e": (512, 112, 144, 288, 32, 64, 64),
    "4f": (528, 256, 160, 320, 32, 128, 128),
    "5b": (832, 256, 160, 320, 32, 128, 128),
    "5c": (832, 384, 192, 384, 48, 128, 128),
}


def random_i3d(channels, thinning=8):
    """A checkpoint in pytorch-i3d's layout, with an eighth of the channels so that it is quick."""
    torch.manual_seed(channels)
    shapes = {
        "Conv3d_1a_7x7": (64, None, 7),
        "Conv3d_2b_1x1": (64, 64, 1),
        "Conv3d_2c_3x3": (192, 64, 3),
    }
    for block, (inputs, b0, b1a, b1b, b2a, b2b, b3b) in MIXED.items():
        branches = {"b0": (b0, inputs, 1), "b1a": (b1a, inputs, 1), "b1b": (b1b, b1a, 3)}
        branches |= {"b2a": (b2a, inputs, 1), "b2b": (b2b, b2a, 3), "b3b": (b3b, inputs, 1)}
        shapes |= {f"Mixed_{block}.{name}": shape for name, shape in branches.items()}
    tensors = {
        "logits.conv3d.weight": torch.randn(400, 1024 // thinning, 1, 1, 1),
        "logits.conv3d.bias": torch.randn(400),
    }
    for name, (outputs, inputs, side) in shapes.items():
        outputs, inputs = outputs // thinning, inputs // thinning if inputs else channels
        weight = torch.empty(outputs, inputs, side, side, side)
        tensors[f"{name}.conv3d.weight"] = torch.nn.init.kaiming_normal_(weight)
        tensors |= {f"{name}.bn.{k}": torch.rand(outputs) + 0.5 for k in ("weight", "running_var")}
        tensors |= {f"{name}.bn.{k}": torch.randn(outputs) / 9 for k in ("bias", "running_mean")}
    return tensors


def _normalised(x, tensors, name, eps):
    keys = ("running_mean", "running_var", "weight", "bias")
    return functional.batch_norm(x, *(tensors[f"{name}.{key}"] for key in keys), eps=eps)


def inflated_resnet18(tensors, x):
    def unit(x, conv, norm, stride=1):
        weight = tensors[f"{conv}.weight"]
        side, frames = weight.shape[-1], min(weight.shape[-1], 3)
        weight = weight[:, :, None].repeat(1, 1, frames, 1, 1) / frames
        x = functional.conv3d(x, weight, None, stride, (frames // 2, side // 2, side // 2))
        return _normalised(x, tensors, norm, 1e-5)

    x = functional.max_pool3d(unit(x, "conv1", "bn1", 2).relu(), (1, 3, 3), (1, 2, 2), (0, 1, 1))
    for name in (f"layer{layer}.{index}" for layer in range(1, 5) for index in range(2)):
        stride = 2 if f"{name}.downsample.0.weight" in tensors else 1
        y = unit(
            unit(x, f"{name}.conv1", f"{name}.bn1", stride).relu(), f"{name}.conv2", f"{name}.bn2"
        )
        if stride == 2:
            x = unit(x, f"{name}.downsample.0", f"{name}.downsample.1", 2)
        x = (x + y).relu()
    return x[0].mean((2, 3)).amax(1)
