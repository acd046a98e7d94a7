"""Letting a convolutional ONNX model, exported for one size of picture, take any size."""

from typing import Any

from google.protobuf import descriptor_pb2, message_factory, text_format

# The fields of onnx.proto that lead to a tensor's sizes. Protobuf carries all others over unread.
_SCHEMA = """
name: "sizes.proto"
message_type { name: "Model" field { name: "graph" number: 7 type_name: "Graph" } }
message_type {
  name: "Graph"
  field { name: "input" number: 11 type_name: "Value" label: LABEL_REPEATED }
  field { name: "output" number: 12 type_name: "Value" label: LABEL_REPEATED }
  field { name: "value_info" number: 13 type_name: "Value" label: LABEL_REPEATED }
}
message_type { name: "Value" field { name: "type" number: 2 type_name: "Type" } }
message_type { name: "Type" field { name: "tensor_type" number: 1 type_name: "Tensor" } }
message_type { name: "Tensor" field { name: "shape" number: 2 type_name: "Shape" } }
message_type {
  name: "Shape"
  field { name: "dim" number: 1 type_name: "Dimension" label: LABEL_REPEATED }
}
message_type { name: "Dimension" field { name: "dim_value" number: 1 type: TYPE_INT64 } }
"""


def for_any_size(content: bytes) -> bytes:
    """The model with no height or width declared for its first input, or for what follows it."""
    schema = text_format.Parse(_SCHEMA, descriptor_pb2.FileDescriptorProto())
    model: Any = message_factory.GetMessages([schema])["Model"].FromString(content)
    for side in model.graph.input[0].type.tensor_type.shape.dim[2:]:
        side.Clear()
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    model.graph.ClearField("value_info")
    return model.SerializeToString()
