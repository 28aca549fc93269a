from faceaa_fast._binding.descriptor cimport *


cdef class BuiltinDescriber(Describer):
    """The built-in descriptor, from the bytes of descriptor.bin."""

    cdef faceaa_descriptor *descriptor

    def __cinit__(self, bytes data not None):
        cdef const char *start = data
        cdef size_t size = len(data)
        cdef faceaa_status status
        with nogil:
            status = faceaa_descriptor_load(start, size, &self.descriptor)
        check(status)
        self.describer = faceaa_descriptor_describer(self.descriptor)

    def __dealloc__(self):
        faceaa_descriptor_free(self.descriptor)


def run_engine(bytes data not None, const uint8_t[:, :, ::1] levels not None):
    """The outputs of the 8-bit network in a pack of kind "engine", for testing it."""
    cdef faceaa_pack pack
    cdef faceaa_engine engine
    cdef Scratch scratch
    cdef float[::1] values
    check(faceaa_pack_open(&pack, <const char *>data, len(data), b"engine", 1))
    try:
        check(faceaa_engine_load(&engine, &pack))
        if np.shape(levels) != (engine.height, engine.width, engine.channels):
            raise InputError("the input is not of the network's shape")
        scratch = Scratch(faceaa_engine_scratch_bytes(&engine))
        values = outputs = np.empty(engine.output_count, np.float32)
        faceaa_engine_run(&engine, &levels[0, 0, 0], scratch.memory, &values[0])
        return outputs
    finally:
        faceaa_pack_close(&pack)
