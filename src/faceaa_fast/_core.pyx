# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: auto_pickle=False
"""The binding over the C core. Each part has its C declarations and its stubs beside it."""

include "_binding/base.pxi"
include "_binding/pack.pxi"
include "_binding/patch.pxi"
include "_binding/solvers.pxi"
include "_binding/upright.pxi"
include "_binding/haar.pxi"
include "_binding/crops.pxi"
include "_binding/lbp.pxi"
include "_binding/descriptor.pxi"
include "_binding/embedder.pxi"
include "_binding/screen.pxi"
include "_binding/life.pxi"
include "_binding/tracker.pxi"
include "_binding/template.pxi"
include "_binding/session.pxi"
