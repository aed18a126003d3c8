"""NetLogo's words that are not compiled, so that they are not taken for misspellings."""

from emd.errors import UnsupportedError
from emd.model.tokens import Token

# By the reason. One that ends in * stands for all that start so.
UNSUPPORTED = {
    "It depends on the clock": "every",
    "It interleaves the agents' turns": "ask-concurrent",
    "It reads or writes a whole world, plot or picture": """
        export-all-plots export-output export-plot export-world import-pcolors import-pcolors-rgb
        import-world""",
    "It belongs to HubNet": "hubnet-* __hubnet-*",
    "It belongs to NetLogo 3D": """
        distancexyz distancexyz-nowrap dz facexyz link-pitch load-shapes-3d max-pzcor min-pzcor
        neighbors6 orbit-down orbit-left orbit-right orbit-up patch-at-heading-pitch-and-distance
        random-pzcor random-zcor roll-left roll-right setxyz tilt-down tilt-up towards-pitch*
        world-depth zoom""",
    "NetLogo 6 has dropped it": """
        histogram-from is-command-task? is-reporter-task? movie-* netlogo-applet?
        random-or-random-float task""",
    "It is internal to NetLogo": "__*",
    "It is beyond the compiled part of its extension": """
        matrix:cond matrix:eigenvectors matrix:forecast-compound-growth
        matrix:forecast-continuous-growth matrix:imaginary-eigenvalues matrix:rank
        matrix:real-eigenvalues nw:bicomponent-clusters nw:biggest-maximal-cliques nw:load*
        nw:maximal-cliques nw:save*""",
}


def refuse_if_unsupported(token: Token) -> None:
    for reason, words in UNSUPPORTED.items():
        for word in words.split():
            if token.text.startswith(word[:-1]) if word[-1] == "*" else token.text == word:
                raise UnsupportedError(f"'{token.text}' is not compiled. {reason}.", token.place)
