from faceaa_fast._binding.session cimport *

MAX_CROPS = FACEAA_MAX_CROPS


cdef class Models:
    cdef faceaa_models models
    cdef readonly Describer describer
    cdef object borrowed

    def __cinit__(
        self,
        Cascade cascade not None,
        Landmarker landmarker not None,
        Describer describer not None,
        bytes features not None,
    ):
        self.describer = describer
        self.borrowed = cascade, landmarker, features
        self.models.cascade = cascade.cascade
        self.models.landmarker = landmarker.landmarker
        self.models.describer = describer.describer
        self.models.features = features


cdef class Template:
    cdef faceaa_template *owner

    def __init__(self, bytes data not None):
        check(faceaa_template_load(<const char *>data, len(data), &self.owner))

    def __dealloc__(self):
        faceaa_template_free(self.owner)

    def __reduce__(self):
        return Template, (self.to_bytes(),)

    def to_bytes(self):
        cdef size_t size
        check(faceaa_template_save(self.owner, NULL, 0, &size))
        cdef Scratch out = Scratch(size)
        check(faceaa_template_save(self.owner, out.memory, size, &size))
        return (<const char *>out.memory)[:size]

    def derive(self, Models models not None):
        cdef Template derived = Template.__new__(Template)
        cdef faceaa_status status
        with nogil:
            status = faceaa_template_derive(self.owner, &models.models, &derived.owner)
        models.describer.check_described(status)
        return derived

    @property
    def features(self):
        return <bytes>faceaa_template_summarise(self.owner).features

    @property
    def vectors(self):
        cdef faceaa_template_summary summary = faceaa_template_summarise(self.owner)
        cdef size_t size = summary.crop_count * summary.dimension * sizeof(float)
        values = np.frombuffer((<const char *>summary.vectors)[:size], np.float32)
        return values.reshape(summary.crop_count, summary.dimension)


cdef class Enrolment:
    cdef faceaa_enrolment *enrolment
    cdef Models models

    def __cinit__(self, Models models not None, float min_window, Template add_to):
        self.models = models
        models.describer.check_described(faceaa_enrolment_create(
            &models.models, min_window, NULL if add_to is None else add_to.owner, &self.enrolment
        ))

    def __dealloc__(self):
        faceaa_enrolment_free(self.enrolment)

    def insist(self):
        faceaa_enrolment_insist(self.enrolment)

    def wants(self, int source, double time):
        return bool(faceaa_enrolment_wants(self.enrolment, faceaa_place(source, time)))

    def add(self, gray, color, int source, double time, bint is_photo):
        cdef faceaa_frame frame = borrow_frame(gray, color)
        cdef faceaa_place place = faceaa_place(source, time)
        cdef faceaa_sighting sighting
        cdef faceaa_status status
        with nogil:
            status = faceaa_enrolment_add(self.enrolment, &frame, place, is_photo, &sighting)
        self.models.describer.check_described(status)
        return wrap_face(&sighting.face) if sighting.found else None

    def finish(self):
        """The template or None, its advice bits, and places: of two people if there were,
        and with a template, of any other face that the advice mentions."""
        cdef Template made = Template.__new__(Template)
        cdef faceaa_enrolment_report report
        cdef faceaa_status status = faceaa_enrolment_finish(self.enrolment, &made.owner, &report)
        if status == FACEAA_ERROR_NO_FACE:
            return None, 0, []
        if status == FACEAA_ERROR_TWO_PEOPLE:
            places = {(report.one.source, report.one.time), (report.other.source, report.other.time)}
            return None, 0, sorted(places)
        check(status)
        return made, report.advice, [(report.other.source, report.other.time)]


def verifier_evidence(describer, enrolled, probes):
    return evidence_table(describer, [enrolled], probes)[0]
