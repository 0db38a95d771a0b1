from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FailureKind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    FAILURE_KIND_UNSPECIFIED: _ClassVar[FailureKind]
    FAILURE_KIND_ERROR: _ClassVar[FailureKind]
    FAILURE_KIND_ILLEGAL: _ClassVar[FailureKind]
FAILURE_KIND_UNSPECIFIED: FailureKind
FAILURE_KIND_ERROR: FailureKind
FAILURE_KIND_ILLEGAL: FailureKind

class PlayRequest(_message.Message):
    __slots__ = ("join", "answers")
    JOIN_FIELD_NUMBER: _ClassVar[int]
    ANSWERS_FIELD_NUMBER: _ClassVar[int]
    join: Join
    answers: Answers
    def __init__(self, join: _Optional[_Union[Join, _Mapping]] = ..., answers: _Optional[_Union[Answers, _Mapping]] = ...) -> None: ...

class Join(_message.Message):
    __slots__ = ("token", "max_tables", "answers_together")
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    MAX_TABLES_FIELD_NUMBER: _ClassVar[int]
    ANSWERS_TOGETHER_FIELD_NUMBER: _ClassVar[int]
    token: str
    max_tables: int
    answers_together: bool
    def __init__(self, token: _Optional[str] = ..., max_tables: _Optional[int] = ..., answers_together: bool = ...) -> None: ...

class Answers(_message.Message):
    __slots__ = ("ids", "actions", "failures", "held_up_by", "printed")
    IDS_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    FAILURES_FIELD_NUMBER: _ClassVar[int]
    HELD_UP_BY_FIELD_NUMBER: _ClassVar[int]
    PRINTED_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    actions: _containers.RepeatedScalarFieldContainer[bytes]
    failures: _containers.RepeatedCompositeFieldContainer[Failure]
    held_up_by: int
    printed: _containers.RepeatedCompositeFieldContainer[Printed]
    def __init__(self, ids: _Optional[_Iterable[int]] = ..., actions: _Optional[_Iterable[bytes]] = ..., failures: _Optional[_Iterable[_Union[Failure, _Mapping]]] = ..., held_up_by: _Optional[int] = ..., printed: _Optional[_Iterable[_Union[Printed, _Mapping]]] = ...) -> None: ...

class Printed(_message.Message):
    __slots__ = ("id", "text")
    ID_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    id: int
    text: str
    def __init__(self, id: _Optional[int] = ..., text: _Optional[str] = ...) -> None: ...

class Failure(_message.Message):
    __slots__ = ("id", "kind", "detail", "trace")
    ID_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    TRACE_FIELD_NUMBER: _ClassVar[int]
    id: int
    kind: FailureKind
    detail: str
    trace: str
    def __init__(self, id: _Optional[int] = ..., kind: _Optional[_Union[FailureKind, str]] = ..., detail: _Optional[str] = ..., trace: _Optional[str] = ...) -> None: ...

class PlayResponse(_message.Message):
    __slots__ = ("starts", "ends", "requests", "welcome", "farewell", "missed")
    STARTS_FIELD_NUMBER: _ClassVar[int]
    ENDS_FIELD_NUMBER: _ClassVar[int]
    REQUESTS_FIELD_NUMBER: _ClassVar[int]
    WELCOME_FIELD_NUMBER: _ClassVar[int]
    FAREWELL_FIELD_NUMBER: _ClassVar[int]
    MISSED_FIELD_NUMBER: _ClassVar[int]
    starts: _containers.RepeatedCompositeFieldContainer[MatchStart]
    ends: _containers.RepeatedCompositeFieldContainer[MatchEnd]
    requests: Requests
    welcome: str
    farewell: str
    missed: _containers.RepeatedCompositeFieldContainer[MatchEnd]
    def __init__(self, starts: _Optional[_Iterable[_Union[MatchStart, _Mapping]]] = ..., ends: _Optional[_Iterable[_Union[MatchEnd, _Mapping]]] = ..., requests: _Optional[_Union[Requests, _Mapping]] = ..., welcome: _Optional[str] = ..., farewell: _Optional[str] = ..., missed: _Optional[_Iterable[_Union[MatchEnd, _Mapping]]] = ...) -> None: ...

class MatchStart(_message.Message):
    __slots__ = ("table", "seat", "seats", "rules", "rng_seed", "move_time", "params")
    TABLE_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    RNG_SEED_FIELD_NUMBER: _ClassVar[int]
    MOVE_TIME_FIELD_NUMBER: _ClassVar[int]
    PARAMS_FIELD_NUMBER: _ClassVar[int]
    table: int
    seat: int
    seats: int
    rules: Rules
    rng_seed: bytes
    move_time: float
    params: str
    def __init__(self, table: _Optional[int] = ..., seat: _Optional[int] = ..., seats: _Optional[int] = ..., rules: _Optional[_Union[Rules, _Mapping]] = ..., rng_seed: _Optional[bytes] = ..., move_time: _Optional[float] = ..., params: _Optional[str] = ...) -> None: ...

class MatchEnd(_message.Message):
    __slots__ = ("table", "events", "totals", "places", "faults", "id", "bots", "seat")
    TABLE_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    TOTALS_FIELD_NUMBER: _ClassVar[int]
    PLACES_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    ID_FIELD_NUMBER: _ClassVar[int]
    BOTS_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    table: int
    events: bytes
    totals: _containers.RepeatedScalarFieldContainer[int]
    places: _containers.RepeatedScalarFieldContainer[int]
    faults: _containers.RepeatedCompositeFieldContainer[Fault]
    id: str
    bots: _containers.RepeatedScalarFieldContainer[str]
    seat: int
    def __init__(self, table: _Optional[int] = ..., events: _Optional[bytes] = ..., totals: _Optional[_Iterable[int]] = ..., places: _Optional[_Iterable[int]] = ..., faults: _Optional[_Iterable[_Union[Fault, _Mapping]]] = ..., id: _Optional[str] = ..., bots: _Optional[_Iterable[str]] = ..., seat: _Optional[int] = ...) -> None: ...

class Fault(_message.Message):
    __slots__ = ("seat", "hole", "move", "kind", "detail")
    SEAT_FIELD_NUMBER: _ClassVar[int]
    HOLE_FIELD_NUMBER: _ClassVar[int]
    MOVE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    seat: int
    hole: int
    move: int
    kind: str
    detail: str
    def __init__(self, seat: _Optional[int] = ..., hole: _Optional[int] = ..., move: _Optional[int] = ..., kind: _Optional[str] = ..., detail: _Optional[str] = ...) -> None: ...

class Requests(_message.Message):
    __slots__ = ("ids", "tables", "views", "legal_actions", "events")
    IDS_FIELD_NUMBER: _ClassVar[int]
    TABLES_FIELD_NUMBER: _ClassVar[int]
    VIEWS_FIELD_NUMBER: _ClassVar[int]
    LEGAL_ACTIONS_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    ids: _containers.RepeatedScalarFieldContainer[int]
    tables: _containers.RepeatedScalarFieldContainer[int]
    views: _containers.RepeatedScalarFieldContainer[bytes]
    legal_actions: _containers.RepeatedScalarFieldContainer[bytes]
    events: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, ids: _Optional[_Iterable[int]] = ..., tables: _Optional[_Iterable[int]] = ..., views: _Optional[_Iterable[bytes]] = ..., legal_actions: _Optional[_Iterable[bytes]] = ..., events: _Optional[_Iterable[bytes]] = ...) -> None: ...

class Rules(_message.Message):
    __slots__ = ("holes", "rows", "columns", "decks", "opening", "opening_cards", "final_turn_take", "flip_after_discard", "lines", "values", "jokers", "joker_line", "wild_jacks", "knock", "knock_penalty", "knock_bonus", "penalty_points", "bonus_points", "powers", "swap_face_down", "turn_limit", "last_round", "skip_flip", "flip_turn", "finisher_knocks", "keep_negative", "play_to", "set_bonus", "card_values", "line_slots")
    class ValuesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class PowersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class SetBonusEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: int
        value: int
        def __init__(self, key: _Optional[int] = ..., value: _Optional[int] = ...) -> None: ...
    HOLES_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    COLUMNS_FIELD_NUMBER: _ClassVar[int]
    DECKS_FIELD_NUMBER: _ClassVar[int]
    OPENING_FIELD_NUMBER: _ClassVar[int]
    OPENING_CARDS_FIELD_NUMBER: _ClassVar[int]
    FINAL_TURN_TAKE_FIELD_NUMBER: _ClassVar[int]
    FLIP_AFTER_DISCARD_FIELD_NUMBER: _ClassVar[int]
    LINES_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    JOKERS_FIELD_NUMBER: _ClassVar[int]
    JOKER_LINE_FIELD_NUMBER: _ClassVar[int]
    WILD_JACKS_FIELD_NUMBER: _ClassVar[int]
    KNOCK_FIELD_NUMBER: _ClassVar[int]
    KNOCK_PENALTY_FIELD_NUMBER: _ClassVar[int]
    KNOCK_BONUS_FIELD_NUMBER: _ClassVar[int]
    PENALTY_POINTS_FIELD_NUMBER: _ClassVar[int]
    BONUS_POINTS_FIELD_NUMBER: _ClassVar[int]
    POWERS_FIELD_NUMBER: _ClassVar[int]
    SWAP_FACE_DOWN_FIELD_NUMBER: _ClassVar[int]
    TURN_LIMIT_FIELD_NUMBER: _ClassVar[int]
    LAST_ROUND_FIELD_NUMBER: _ClassVar[int]
    SKIP_FLIP_FIELD_NUMBER: _ClassVar[int]
    FLIP_TURN_FIELD_NUMBER: _ClassVar[int]
    FINISHER_KNOCKS_FIELD_NUMBER: _ClassVar[int]
    KEEP_NEGATIVE_FIELD_NUMBER: _ClassVar[int]
    PLAY_TO_FIELD_NUMBER: _ClassVar[int]
    SET_BONUS_FIELD_NUMBER: _ClassVar[int]
    CARD_VALUES_FIELD_NUMBER: _ClassVar[int]
    LINE_SLOTS_FIELD_NUMBER: _ClassVar[int]
    holes: int
    rows: int
    columns: int
    decks: int
    opening: str
    opening_cards: int
    final_turn_take: bool
    flip_after_discard: bool
    lines: _containers.RepeatedScalarFieldContainer[str]
    values: _containers.ScalarMap[str, int]
    jokers: int
    joker_line: int
    wild_jacks: bool
    knock: bool
    knock_penalty: str
    knock_bonus: str
    penalty_points: int
    bonus_points: int
    powers: _containers.ScalarMap[str, str]
    swap_face_down: bool
    turn_limit: int
    last_round: bool
    skip_flip: str
    flip_turn: bool
    finisher_knocks: bool
    keep_negative: bool
    play_to: int
    set_bonus: _containers.ScalarMap[int, int]
    card_values: _containers.RepeatedScalarFieldContainer[int]
    line_slots: _containers.RepeatedScalarFieldContainer[bytes]
    def __init__(self, holes: _Optional[int] = ..., rows: _Optional[int] = ..., columns: _Optional[int] = ..., decks: _Optional[int] = ..., opening: _Optional[str] = ..., opening_cards: _Optional[int] = ..., final_turn_take: bool = ..., flip_after_discard: bool = ..., lines: _Optional[_Iterable[str]] = ..., values: _Optional[_Mapping[str, int]] = ..., jokers: _Optional[int] = ..., joker_line: _Optional[int] = ..., wild_jacks: bool = ..., knock: bool = ..., knock_penalty: _Optional[str] = ..., knock_bonus: _Optional[str] = ..., penalty_points: _Optional[int] = ..., bonus_points: _Optional[int] = ..., powers: _Optional[_Mapping[str, str]] = ..., swap_face_down: bool = ..., turn_limit: _Optional[int] = ..., last_round: bool = ..., skip_flip: _Optional[str] = ..., flip_turn: bool = ..., finisher_knocks: bool = ..., keep_negative: bool = ..., play_to: _Optional[int] = ..., set_bonus: _Optional[_Mapping[int, int]] = ..., card_values: _Optional[_Iterable[int]] = ..., line_slots: _Optional[_Iterable[bytes]] = ...) -> None: ...
