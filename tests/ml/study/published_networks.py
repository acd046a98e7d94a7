"""C3D and the 3D ResNets as plain modules, whose state has the publishers' layouts."""

import torch
from torch import nn


class Block(nn.Module):
    def __init__(self, inputs, width, stride, bottleneck, shortcut):
        super().__init__()
        self.outputs, self.stride = 4 * width if bottleneck else width, stride
        shapes = [(inputs, width, 3, stride), (width, width, 3, 1)]
        if bottleneck:
            shapes = [(inputs, width, 1, 1), (width, width, 3, stride), (width, 4 * width, 1, 1)]
        self.units = []
        for number, (a, b, kernel, step) in enumerate(shapes, start=1):
            conv, norm = nn.Conv3d(a, b, kernel, step, kernel // 2, bias=False), nn.BatchNorm3d(b)
            self.add_module(f"conv{number}", conv)
            self.add_module(f"bn{number}", norm)
            self.units += [conv, norm, nn.ReLU()]
        self.downsample = None
        if shortcut == "B" and (stride > 1 or inputs != self.outputs):
            conv = nn.Conv3d(inputs, self.outputs, 1, stride, bias=False)
            self.downsample = nn.Sequential(conv, nn.BatchNorm3d(self.outputs))

    def forward(self, x):
        residual = nn.Sequential(*self.units[:-1])(x)
        if self.downsample:
            return (residual + self.downsample(x)).relu()
        x = nn.functional.avg_pool3d(x, 1, self.stride)
        return (residual + torch.cat([x, torch.zeros_like(residual[:, x.shape[1] :])], 1)).relu()


class ResNet(nn.Module):
    """Narrower than the real ones, which changes nothing in the layout but the file's size."""

    def __init__(self, counts, bottleneck, shortcut, classes):
        super().__init__()
        self.conv1 = nn.Conv3d(3, 4, 7, (1, 2, 2), 3, bias=False)
        self.bn1, inputs = nn.BatchNorm3d(4), 4
        for stage, count in enumerate(counts):
            blocks = []
            for index in range(count):
                stride = 2 if stage and not index else 1
                blocks.append(Block(inputs, 4 * 2**stage, stride, bottleneck, shortcut))
                inputs = blocks[-1].outputs
            self.add_module(f"layer{stage + 1}", nn.Sequential(*blocks))
        self.fc = nn.Linear(inputs, classes)
        for norm in self.modules():
            if isinstance(norm, nn.BatchNorm3d):
                norm.running_mean.normal_(0, 0.1)
                norm.running_var.uniform_(0.5, 1.5)

    def forward(self, x):
        x = nn.functional.max_pool3d(self.bn1(self.conv1(x)).relu(), 3, 2, 1)
        return self.layer4(self.layer3(self.layer2(self.layer1(x)))).mean((2, 3, 4))


class C3D(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = []
        for name in ("1", "2", "3a", "3b", "4a", "4b", "5a", "5b"):
            self.add_module(f"conv{name}", nn.Conv3d(3 if name == "1" else 6, 6, 3, padding=1))
            self.layers += [self.get_submodule(f"conv{name}"), nn.ReLU()]
            if not name.endswith("a"):
                padding = (0, 1, 1) if name == "5b" else 0
                self.layers.append(nn.MaxPool3d((1, 2, 2) if name == "1" else 2, padding=padding))
        self.fc6, self.fc7, self.fc8 = nn.Linear(96, 40), nn.Linear(40, 40), nn.Linear(40, 487)

    def forward(self, x):
        return self.fc6(nn.Sequential(*self.layers)(x).flatten(1)).relu()
