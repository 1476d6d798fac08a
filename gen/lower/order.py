"""An order for a loop's terms that keeps few values alive at a time."""

from collections.abc import Sequence

from .terms import Do, Term


def depth_first(terms: Sequence[Term]) -> list[Term]:
    """Base products in the order of the plan, each just after what it needs.

    A term goes as soon as it can if it frees a register, or if it belongs to the way back.
    """
    users: dict[Term, list[Term]] = {term: [] for term in terms}
    for term in terms:
        for arg in dict.fromkeys(term.args):
            users[arg].append(term)
    waiting = {term: len(readers) for term, readers in users.items()}
    placed: dict[Term, None] = {}

    def is_due(term: Term) -> bool:
        if term in placed or term.do is Do.PRODUCTS or any(a not in placed for a in term.args):
            return False
        frees = any(waiting[arg] == 1 for arg in term.args)
        return frees or term.do in (Do.STORE, Do.NARROW)

    def place(first: Term) -> None:
        due = [first]
        while due:
            if (term := due.pop()) not in placed:
                placed[term] = None
                for arg in dict.fromkeys(term.args):
                    waiting[arg] -= 1
                nearby = (user for value in (*term.args, term) for user in users[value])
                due += filter(is_due, nearby)

    goals = sorted(
        (term for term in terms if term.do in (Do.PRODUCTS, Do.STORE)),
        key=lambda term: (term.do is Do.STORE, _start(term)),
    )
    pending = goals[::-1]
    while pending:
        missing = [arg for arg in pending[-1].args if arg not in placed]
        if missing:
            pending += reversed(missing)
        else:
            place(pending.pop())
    return list(placed)


def _start(term: Term) -> int:
    return term.nodes[0].index
