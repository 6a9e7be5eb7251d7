"""Keeps the work on one mail in proportion to its length."""

MOST_STEPS = 200_000


class Budget:
    """Pays for work that compares one line with all others. Once any is refused, every line is in doubt."""

    def __init__(self) -> None:
        self._left = MOST_STEPS
        self.exceeded = False

    def allows(self, steps: int) -> bool:
        if steps > self._left:
            self.exceeded = True
            return False
        self._left -= steps
        return True
