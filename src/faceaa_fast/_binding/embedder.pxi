from faceaa_fast._binding.embedder cimport *

import threading

MAX_DIMENSION = FACEAA_MAX_DIMENSION
MAX_CHIP_SIDE = FACEAA_MAX_PATCH_SIDE


cdef int run_python_network(
    void *context, const float *values, const int64_t *shape, float *output, int32_t dimension
) noexcept with gil:
    cdef Embedder embedder = <Embedder>context
    cdef float[:, :, :, ::1] tensor_values
    cdef const float[::1] result_values
    try:
        tensor = np.empty((shape[0], shape[1], shape[2], shape[3]), np.float32)
        tensor_values = tensor
        memcpy(&tensor_values[0, 0, 0, 0], values, tensor.nbytes)
        result = np.ascontiguousarray(embedder.run(tensor), np.float32)
        if result.squeeze().shape != (dimension,):
            raise InputError(
                f"{embedder.name}: the network gave shape {result.shape}, not {dimension} values"
            )
        if not np.isfinite(result).all() or not result.any():
            raise InputError(f"{embedder.name}: the network gave NaN, infinity or only zeros")
        result_values = result.ravel()
        memcpy(output, &result_values[0], result.nbytes)
        return 0
    except BaseException as error:
        embedder.failures.error = error
        return 1


cdef class Embedder(Describer):
    """A network behind the core's alignment. `run` maps the input tensor to the embedding; if it is
    None, the core's engine runs `network`.

    Each view's clarity is that which `judge` gives."""

    cdef faceaa_embedder *embedder
    cdef object run
    cdef Describer judge
    cdef object failures  # one for each thread, since threads share an embedder
    cdef readonly bytes description_bytes
    cdef readonly str name
    cdef readonly object network_path

    def __cinit__(
        self, bytes description not None, bytes network not None, run, str name, network_path=None,
        Describer judge=None,
    ):
        cdef faceaa_run_network callback = NULL
        if run is not None:
            callback = <faceaa_run_network>run_python_network
        check(
            faceaa_embedder_open(
                &self.embedder, <const char *>description, len(description),
                <const char *>network, len(network), callback, <void *>self,
            )
        )
        if judge is not None:
            faceaa_embedder_judge_by(self.embedder, judge.describer)
        self.judge = judge
        self.describer = faceaa_embedder_describer(self.embedder)
        self.run = run
        self.failures = threading.local()
        self.description_bytes = description
        self.name = name
        self.network_path = network_path

    def __dealloc__(self):
        faceaa_embedder_close(self.embedder)

    cdef int check_described(self, faceaa_status status) except -1:
        failure = vars(self.failures).pop("error", None)
        if failure is not None:
            raise failure
        return check(status)

    @property
    def interval_seconds(self):
        return self.describer.interval_seconds
