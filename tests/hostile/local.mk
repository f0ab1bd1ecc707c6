# Hostile machines, damaged buffers and wayward clocks.
