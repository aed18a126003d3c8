"""NetLogo's types, as sets of bits, and how a value of any type fits in 64 bits.

A number is its own IEEE double, so zeroed memory holds zeros. NetLogo has no NaN, and every
other value hides in one: 16 bits of tag above an address, or above a patch's index.
"""

NUMBER = 1 << 0
BOOLEAN = 1 << 1
STRING = 1 << 2
LIST = 1 << 3
# Turtles lie between the other two kinds, so that one comparison tests for them and either other.
PATCHSET = 1 << 4
TURTLESET = 1 << 5
LINKSET = 1 << 6
PATCH = 1 << 7
TURTLE = 1 << 8
LINK = 1 << 9
OBSERVER = 1 << 10
NOBODY = 1 << 11
REPORTER = 1 << 12
COMMAND = 1 << 13
CONTAINER = 1 << 14  # an extension's array, matrix or table
SIGNAL = 1 << 15  # never seen by a model: how a call ended, when it gave no value

AGENT = TURTLE | PATCH | LINK
LOCATED = TURTLE | PATCH
MORTAL = TURTLE | LINK
AGENTSET = TURTLESET | PATCHSET | LINKSET
ANYONE = AGENT | OBSERVER
ANYTHING = (
    NUMBER | BOOLEAN | STRING | LIST | AGENTSET | AGENT | NOBODY | REPORTER | COMMAND | CONTAINER
)

PAYLOAD_BITS = 48
PAYLOAD = (1 << PAYLOAD_BITS) - 1
FIRST_TAG = 0xFFF0

# In the order in which NetLogo lists them.
_NAMES = {
    ANYTHING: "anything",
    AGENT: "agent",
    NUMBER: "number",
    BOOLEAN: "TRUE/FALSE",
    STRING: "string",
    LIST: "list",
    AGENTSET: "agentset",
    TURTLESET: "turtle agentset",
    PATCHSET: "patch agentset",
    LINKSET: "link agentset",
    TURTLE: "turtle",
    PATCH: "patch",
    LINK: "link",
    REPORTER: "anonymous reporter",
    COMMAND: "anonymous command",
    NOBODY: "NOBODY",
    CONTAINER: "anything",
}
RUNNER_NAMES = {OBSERVER: "observer", TURTLE: "turtle", PATCH: "patch", LINK: "link"}


def tag(single: int) -> int:
    return FIRST_TAG + single.bit_length() - 1


def boxed(single: int, payload: int = 0) -> int:
    """The signed 64 bits of a value that is no number."""
    return (tag(single) << PAYLOAD_BITS | payload) - (1 << 64)


def type_of_bits(bits: int) -> int:
    return 1 << max(0, (bits >> PAYLOAD_BITS & 0xFFFF) - FIRST_TAG)


def members_of(mask: int) -> int:
    """The agents that values of these types are, or hold."""
    return (mask | (mask & AGENTSET) * (TURTLE // TURTLESET)) & AGENT


def sets_of(agents: int) -> int:
    return (agents & AGENT) // (TURTLE // TURTLESET)


def type_name(mask: int) -> str:
    if mask & AGENT and mask != ANYTHING:
        mask &= ~NOBODY
    names = []
    for bits, name in _NAMES.items():
        if mask & bits == bits:
            names.append(name)
            mask &= ~bits
    return " or ".join(names)


def with_article(name: str) -> str:
    if name in ("NOBODY", "anything"):
        return name
    return f"an {name}" if name[0] in "aeiou" else f"a {name}"


def a_type(mask: int) -> str:
    return with_article(type_name(mask))


def type_of_literal(value: object) -> int:
    return {float: NUMBER, bool: BOOLEAN, str: STRING, tuple: LIST}.get(type(value), NOBODY)
