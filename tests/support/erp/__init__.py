"""ERPs to push to: a real Tryton, stand-ins for the others, and a front that injects faults."""
