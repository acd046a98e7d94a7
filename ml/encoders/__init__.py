"""From a passage to named arrays: masking, flow, the backbones and the gait."""
