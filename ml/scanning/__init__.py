"""From hours of video to everyone who goes by.

`parts` looks at a few minutes of one file and is all that workers share out. `joining` makes whole
tracks of a stretch's parts, and `passing` decides which of them are passages.
"""
