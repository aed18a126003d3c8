"""NetLogo's extensions. Their primitives are declared as any others are, under a prefixed name."""

from emd.compiler.extensions import (  # noqa: F401 (importing them fills the registry)
    array,
    csv,
    matrix,
    nw_centrality,
    nw_communities,
    nw_generators,
    nw_graph,
    nw_paths,
    rnd,
    table,
    table_json,
)

EXTENSIONS = ("array", "csv", "matrix", "nw", "rnd", "table")
