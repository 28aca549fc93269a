from libc.math cimport INFINITY, NAN, fmax
from libc.stdlib cimport calloc

from faceaa_fast._binding.lock cimport *

MAX_OWNERS = FACEAA_MAX_OWNERS
GUEST = FACEAA_GUEST
VERIFYING_EVIDENCE = DOUBTFUL_EVIDENCE
EVEN_SCREEN_SCORE = SCREEN_EVEN_SCORE
SETTINGS = [
    (
        faceaa_settings[place].name.decode(),
        (float if place < NUMBER_SETTING_COUNT else bool)(faceaa_settings[place].usual),
        faceaa_settings[place].meaning.decode(),
    )
    for place in range(SETTING_COUNT)
]


cdef faceaa_session_settings settings_of(dict named) except *:
    values = [named[name] for name, _, _ in SETTINGS]
    cdef const float[::1] numbers = np.array(values[:NUMBER_SETTING_COUNT], np.float32)
    cdef const int32_t[::1] switches = np.array(values[NUMBER_SETTING_COUNT:], np.int32)
    cdef faceaa_session_settings settings = faceaa_settings_from(&numbers[0], &switches[0])
    if not faceaa_settings_are_sound(&settings):
        check(FACEAA_ERROR_ARGUMENT)
    return settings


# The layouts of faceaa_fast.record.OBSERVATION and faceaa_fast.decision.VERDICT.
cdef packed struct observation_row:
    double time
    int32_t view
    float likeness, quality, distant_size
    uint32_t signs
    int32_t spoof, lacks_frames
    float color_levels, screen_score
    int32_t vector


cdef packed struct verdict_row:
    double time
    int32_t state, reason, pending
    double deadline, next_frame_time
    float evidence, suspicion
    uint32_t signs
    int32_t person, objection
    uint32_t checked


cdef tuple decision_values(const faceaa_decision *made):
    """A verdict's fields, and then the face and the number of other faces."""
    return (
        made.time, <int>made.state, <int>made.reason, <int>made.pending, made.deadline,
        made.next_frame_time, made.evidence, made.suspicion, made.signs, made.person,
        <int>made.objection, made.checked,
        wrap_face(&made.face) if made.has_face else None, made.other_count,
    )


cdef tuple observation_values(const faceaa_observation *seen, const float *vector, int dimension):
    """An observation's fields, with the bytes of its vector or None in place of the row."""
    return (
        seen.time, seen.view, seen.likeness, seen.quality, seen.distant_size, seen.signs,
        seen.spoof, seen.lacks_frames, seen.screen.color_levels, seen.screen.score,
        (<const char *>vector)[:dimension * sizeof(float)] if vector else None,
    )


cdef class Picture:
    """Grey or BGR pixels for one update. `make_color` gives the BGR of grey ones when asked."""

    cdef faceaa_picture_at_hand at_hand
    cdef object pixels, make_color, color, failure

    def __cinit__(self, pixels, make_color):
        cdef faceaa_image image = borrow_image(pixels, 0)
        self.pixels, self.make_color = pixels, make_color
        if image.channels == 3:
            self.at_hand.frame.color = image
            return
        self.at_hand.frame.gray = image
        if make_color is not None:
            self.at_hand.color_maker.make = make_picture_color
            self.at_hand.color_maker.context = <void *>self

    cdef int raise_failure(self) except -1:
        failure, self.failure = self.failure, None
        if failure is not None:
            raise failure
        return 0


cdef faceaa_status make_picture_color(void *context, faceaa_image *color) noexcept nogil:
    with gil:
        try:
            (<Picture>context).color = (<Picture>context).make_color()
            if (<Picture>context).color is not None:
                color[0] = borrow_image((<Picture>context).color, 3)
            return FACEAA_OK
        except BaseException as error:
            (<Picture>context).failure = error
            return FACEAA_ERROR_CALLBACK


cdef class Session:
    """Not for two threads at once; faceaa_fast.Session holds the lock.

    A signal handler may call it in the middle of an update, from inside a plugged-in model."""

    cdef faceaa_session *session
    cdef Models models
    cdef LifeModel life
    cdef SpoofCheck spoof
    cdef ScreenCheck screen
    cdef readonly bint busy
    cdef readonly list observations  # since the last reset, or None if none are kept
    cdef object deferred_reset

    def __cinit__(
        self,
        Models models not None,
        list templates not None,
        dict settings not None,
        LifeModel life,
        SpoofCheck spoof,
        ScreenCheck screen,
        bint record=False,
    ):
        cdef faceaa_session_settings chosen = settings_of(settings)
        cdef Template owner = <Template?>templates[0] if templates else Template.__new__(Template)
        self.models, self.life, self.spoof, self.screen = models, life, spoof, screen
        self.observations = [] if record else None
        models.describer.check_described(faceaa_session_create(
            &models.models,
            owner.owner,
            &chosen,
            NULL if life is None else life.model,
            NULL if spoof is None else spoof.check,
            &self.session,
        ))
        if screen is not None:
            faceaa_session_add_screen(self.session, screen.screen)
        for owner in templates[1:]:
            models.describer.check_described(faceaa_session_add_owner(self.session, owner.owner))

    def __dealloc__(self):
        faceaa_session_free(self.session)

    def update(self, pixels, make_color, double time):
        cdef Picture picture = Picture(pixels, make_color)
        cdef faceaa_decision decision
        cdef faceaa_observation seen
        cdef const float *vector
        cdef faceaa_status status
        if self.busy:  # the observer is at work on another frame, so only the time can count
            return self.tick(time)
        self.busy = True
        with nogil:
            status = faceaa_session_observe(
                self.session, &picture.at_hand, time, &decision, &seen, &vector
            )
        self.busy = False
        if self.observations is not None:
            dimension = self.models.models.describer.dimension
            self.observations.append(observation_values(&seen, vector, dimension))
        if self.deferred_reset is not None:
            self.reset(self.deferred_reset)
        if status != FACEAA_OK:
            picture.raise_failure()
            if self.spoof is not None:
                self.spoof.raise_failure()
            self.models.describer.check_described(status)
        return decision_values(&decision)

    def tick(self, double time):
        cdef faceaa_decision decision
        faceaa_session_tick(self.session, time, &decision)
        if self.observations is not None:
            self.observations.append((time, VIEW_NOTHING, 0, 0, 0, 0, 0, 0, 0, 0, None))
        return decision_values(&decision)

    def reset(self, bint vouched):
        self.deferred_reset = vouched if self.busy else None
        if self.busy:
            return
        if vouched:
            faceaa_session_reset_vouched(self.session)
        else:
            faceaa_session_reset(self.session)
        if self.observations is not None:
            self.observations = []

    def learned_template(self, int32_t person):
        cdef Template made = Template.__new__(Template)
        check(faceaa_session_learned_template_of(self.session, person, &made.owner))
        return made


cdef class Observer:
    """Observes as a session does, but for no owner: it describes a face at each of its turns."""

    cdef faceaa_observer *observer
    cdef Models models
    cdef double now

    def __cinit__(self, Models models not None, dict settings not None):
        cdef faceaa_session_settings chosen = settings_of(settings)
        self.models, self.now = models, -INFINITY
        self.observer = <faceaa_observer *>calloc(1, sizeof(faceaa_observer))
        if not self.observer:
            raise MemoryError()
        check(faceaa_observer_open(self.observer, &models.models, &chosen, NULL, NULL))
        faceaa_observer_reset(self.observer)

    def __dealloc__(self):
        if self.observer:
            faceaa_observer_close(self.observer)
        free(self.observer)

    def observe(self, pixels, make_color, double time):
        cdef Picture picture = Picture(pixels, make_color)
        cdef faceaa_picture_at_hand *at_hand = &picture.at_hand
        cdef faceaa_observation seen
        cdef const float *vector = NULL
        cdef faceaa_status status = FACEAA_OK
        check(faceaa_picture_prepare(at_hand))
        with nogil:
            seen = faceaa_observer_receive(self.observer, &at_hand.frame.gray, time, self.now)
            self.now = fmax(self.now, seen.time)
            if seen.view == VIEW_EMPTY:
                status = faceaa_observer_inspect(self.observer, at_hand, NULL, &seen, &vector)
        picture.raise_failure()
        self.models.describer.check_described(status)
        return observation_values(&seen, vector, self.models.models.describer.dimension)


def enrolled_of(Template template not None, Models models not None):
    """The vectors of a template under these models, and the median size of its faces."""
    if faceaa_template_summarise(template.owner).fingerprint != models.describer.fingerprint:
        template = template.derive(models)
    return template.vectors, faceaa_median_face_size(template.owner)


def evidence_table(
    Describer describer not None, list owners not None, const float[:, ::1] probes not None
):
    """The evidence of each probe for each owner's vectors. The cohort meets each probe once."""
    cdef int dimension = describer.describer.dimension
    cdef const float[:, ::1] enrolled
    cdef faceaa_verifier verifier
    cdef Py_ssize_t row, index
    table = np.empty((len(owners), probes.shape[0]), np.float32)
    cdef float[:, ::1] evidence = table
    cdef float[::1] crowding = np.empty(probes.shape[0], np.float32)
    for row, enrolled in enumerate(owners):
        if enrolled.shape[0] < 1 or enrolled.shape[1] != dimension or probes.shape[1] != dimension:
            raise InputError(f"these features need vectors of {dimension} values, and one enrolled")
        with nogil:
            if row:
                faceaa_verifier_enrol(&verifier, &enrolled[0, 0], enrolled.shape[0])
            else:
                faceaa_verifier_init(
                    &verifier, &describer.describer, &enrolled[0, 0], enrolled.shape[0]
                )
            for index in range(probes.shape[0]):
                if not row:
                    crowding[index] = faceaa_verifier_crowding(&verifier, &probes[index, 0])
                evidence[row, index] = faceaa_verifier_evidence_given(
                    &verifier, &probes[index, 0], crowding[index]
                )
    return table


def replay(
    Describer describer,
    list owners not None,
    dict settings not None,
    bint vouched,
    const observation_row[::1] rows not None,
    const float[:, ::1] vectors not None,
    verdict_row[::1] verdicts not None,
    bint until_lock,
):
    """Fills `verdicts`, and gives how many. With no describer, a vector is the bare evidence."""
    cdef faceaa_session_settings chosen = settings_of(settings)
    cdef Scratch memory = Scratch(sizeof(faceaa_judge))
    cdef faceaa_judge *judge = <faceaa_judge *>memset(memory.memory, 0, sizeof(faceaa_judge))
    cdef int dimension = 1 if describer is None else describer.describer.dimension
    cdef const float[:, ::1] enrolled
    cdef Py_ssize_t index
    for enrolled, face_size in owners if describer is not None else ():
        if not enrolled.shape[0] or enrolled.shape[1] != dimension:
            raise InputError("an owner's vectors are not of these features")
        check(faceaa_gallery_add_owner(
            &judge.gallery, &describer.describer, &enrolled[0, 0], enrolled.shape[0], face_size
        ))
    if describer is None and owners:
        judge.gallery.enrolled_size = min([face_size for _, face_size in owners])
    if vectors.shape[1] != dimension or verdicts.shape[0] < rows.shape[0]:
        raise InputError(f"these features need vectors of {dimension} values")
    for index in range(rows.shape[0]):
        if rows[index].vector >= vectors.shape[0]:
            raise InputError(f"observation {index} names a vector that the record lacks")

    cdef faceaa_feed feed = faceaa_feed_start()
    cdef faceaa_observation seen, timed
    cdef faceaa_decision made
    cdef observation_row row
    cdef Py_ssize_t count = 0
    with nogil:
        faceaa_judge_reset(judge, &chosen, vouched)
        while count < rows.shape[0]:
            row = rows[count]
            seen = faceaa_observation(
                row.time, row.view, row.likeness, row.quality, row.distant_size, row.signs,
                row.spoof, row.lacks_frames,
                faceaa_screen_reading(row.color_levels, row.screen_score),
            )
            if seen.view >= VIEW_EMPTY:  # a record may have been spliced, or written by hand
                timed = faceaa_feed_judge(
                    &feed, faceaa_delivery(seen.time, NAN, 0), judge.rule.now, chosen.absent_seconds
                )
                if timed.view != VIEW_EMPTY:
                    seen = timed
            faceaa_judge_observe(
                judge, &seen, &vectors[row.vector, 0] if row.vector >= 0 else NULL, &made
            )
            verdicts[count] = verdict_row(
                made.time, made.state, made.reason, made.pending, made.deadline,
                made.next_frame_time, made.evidence, made.suspicion, made.signs, made.person,
                made.objection, made.checked,
            )
            count += 1
            if until_lock and made.reason:
                break
    return count
