# Spanish allows the point, and a comma would break every number in an attribute or a form.
DECIMAL_SEPARATOR = "."
