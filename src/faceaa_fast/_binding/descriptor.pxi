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


cdef class Engine:
    """The 8-bit network in a pack of kind "engine", by itself."""

    cdef faceaa_engine engine

    def __cinit__(self, bytes data not None):
        check(faceaa_engine_open(&self.engine, <const char *>data, len(data)))

    def __dealloc__(self):
        faceaa_engine_close(&self.engine)

    @property
    def dimension(self):
        return self.engine.output_count

    def __call__(self, const uint8_t[:, :, ::1] levels not None):
        if np.shape(levels) != (self.engine.height, self.engine.width, self.engine.channels):
            raise InputError("the input is not of the network's shape")
        cdef Scratch scratch = Scratch(faceaa_engine_scratch_bytes(&self.engine))
        outputs = np.empty(self.engine.output_count, np.float32)
        cdef float[::1] values = outputs
        with nogil:
            faceaa_engine_run(&self.engine, &levels[0, 0, 0], scratch.memory, &values[0])
        return outputs
