from ninehole.v1 import referee_pb2 as _referee_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class WatchRequest(_message.Message):
    __slots__ = ("token", "next_match", "follow")
    TOKEN_FIELD_NUMBER: _ClassVar[int]
    NEXT_MATCH_FIELD_NUMBER: _ClassVar[int]
    FOLLOW_FIELD_NUMBER: _ClassVar[int]
    token: str
    next_match: bool
    follow: str
    def __init__(self, token: _Optional[str] = ..., next_match: bool = ..., follow: _Optional[str] = ...) -> None: ...

class WatchResponse(_message.Message):
    __slots__ = ("billing", "saved", "scheduled", "standings", "results", "skipped", "notices", "footage", "ending", "stages")
    BILLING_FIELD_NUMBER: _ClassVar[int]
    SAVED_FIELD_NUMBER: _ClassVar[int]
    SCHEDULED_FIELD_NUMBER: _ClassVar[int]
    STANDINGS_FIELD_NUMBER: _ClassVar[int]
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_FIELD_NUMBER: _ClassVar[int]
    NOTICES_FIELD_NUMBER: _ClassVar[int]
    FOOTAGE_FIELD_NUMBER: _ClassVar[int]
    ENDING_FIELD_NUMBER: _ClassVar[int]
    STAGES_FIELD_NUMBER: _ClassVar[int]
    billing: Billing
    saved: int
    scheduled: int
    standings: _containers.RepeatedCompositeFieldContainer[StandingsRow]
    results: _containers.RepeatedCompositeFieldContainer[FinishedMatch]
    skipped: int
    notices: _containers.RepeatedScalarFieldContainer[str]
    footage: Footage
    ending: str
    stages: _containers.RepeatedCompositeFieldContainer[Stage]
    def __init__(self, billing: _Optional[_Union[Billing, _Mapping]] = ..., saved: _Optional[int] = ..., scheduled: _Optional[int] = ..., standings: _Optional[_Iterable[_Union[StandingsRow, _Mapping]]] = ..., results: _Optional[_Iterable[_Union[FinishedMatch, _Mapping]]] = ..., skipped: _Optional[int] = ..., notices: _Optional[_Iterable[str]] = ..., footage: _Optional[_Union[Footage, _Mapping]] = ..., ending: _Optional[str] = ..., stages: _Optional[_Iterable[_Union[Stage, _Mapping]]] = ...) -> None: ...

class Stage(_message.Message):
    __slots__ = ("title", "ties")
    TITLE_FIELD_NUMBER: _ClassVar[int]
    TIES_FIELD_NUMBER: _ClassVar[int]
    title: str
    ties: _containers.RepeatedCompositeFieldContainer[Tie]
    def __init__(self, title: _Optional[str] = ..., ties: _Optional[_Iterable[_Union[Tie, _Mapping]]] = ...) -> None: ...

class Tie(_message.Message):
    __slots__ = ("bots", "wins", "points", "winner", "decided_by", "tiebreak_rounds")
    BOTS_FIELD_NUMBER: _ClassVar[int]
    WINS_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    WINNER_FIELD_NUMBER: _ClassVar[int]
    DECIDED_BY_FIELD_NUMBER: _ClassVar[int]
    TIEBREAK_ROUNDS_FIELD_NUMBER: _ClassVar[int]
    bots: _containers.RepeatedScalarFieldContainer[str]
    wins: _containers.RepeatedScalarFieldContainer[int]
    points: _containers.RepeatedScalarFieldContainer[int]
    winner: str
    decided_by: str
    tiebreak_rounds: int
    def __init__(self, bots: _Optional[_Iterable[str]] = ..., wins: _Optional[_Iterable[int]] = ..., points: _Optional[_Iterable[int]] = ..., winner: _Optional[str] = ..., decided_by: _Optional[str] = ..., tiebreak_rounds: _Optional[int] = ...) -> None: ...

class Billing(_message.Message):
    __slots__ = ("title", "rules", "bots", "pace", "format")
    TITLE_FIELD_NUMBER: _ClassVar[int]
    RULES_FIELD_NUMBER: _ClassVar[int]
    BOTS_FIELD_NUMBER: _ClassVar[int]
    PACE_FIELD_NUMBER: _ClassVar[int]
    FORMAT_FIELD_NUMBER: _ClassVar[int]
    title: str
    rules: _referee_pb2.Rules
    bots: _containers.RepeatedScalarFieldContainer[str]
    pace: float
    format: str
    def __init__(self, title: _Optional[str] = ..., rules: _Optional[_Union[_referee_pb2.Rules, _Mapping]] = ..., bots: _Optional[_Iterable[str]] = ..., pace: _Optional[float] = ..., format: _Optional[str] = ...) -> None: ...

class StandingsRow(_message.Message):
    __slots__ = ("name", "rank", "matches", "elo", "elo_error", "withdrawn", "lead_per_hole")
    NAME_FIELD_NUMBER: _ClassVar[int]
    RANK_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    ELO_FIELD_NUMBER: _ClassVar[int]
    ELO_ERROR_FIELD_NUMBER: _ClassVar[int]
    WITHDRAWN_FIELD_NUMBER: _ClassVar[int]
    LEAD_PER_HOLE_FIELD_NUMBER: _ClassVar[int]
    name: str
    rank: int
    matches: int
    elo: float
    elo_error: float
    withdrawn: bool
    lead_per_hole: float
    def __init__(self, name: _Optional[str] = ..., rank: _Optional[int] = ..., matches: _Optional[int] = ..., elo: _Optional[float] = ..., elo_error: _Optional[float] = ..., withdrawn: bool = ..., lead_per_hole: _Optional[float] = ...) -> None: ...

class FinishedMatch(_message.Message):
    __slots__ = ("id", "bots", "totals", "places", "forfeits", "faults")
    ID_FIELD_NUMBER: _ClassVar[int]
    BOTS_FIELD_NUMBER: _ClassVar[int]
    TOTALS_FIELD_NUMBER: _ClassVar[int]
    PLACES_FIELD_NUMBER: _ClassVar[int]
    FORFEITS_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    id: str
    bots: _containers.RepeatedScalarFieldContainer[str]
    totals: _containers.RepeatedScalarFieldContainer[int]
    places: _containers.RepeatedScalarFieldContainer[int]
    forfeits: _containers.RepeatedScalarFieldContainer[int]
    faults: _containers.RepeatedCompositeFieldContainer[_referee_pb2.Fault]
    def __init__(self, id: _Optional[str] = ..., bots: _Optional[_Iterable[str]] = ..., totals: _Optional[_Iterable[int]] = ..., places: _Optional[_Iterable[int]] = ..., forfeits: _Optional[_Iterable[int]] = ..., faults: _Optional[_Iterable[_Union[_referee_pb2.Fault, _Mapping]]] = ...) -> None: ...

class Footage(_message.Message):
    __slots__ = ("id", "bots", "key", "moves", "faults", "over")
    ID_FIELD_NUMBER: _ClassVar[int]
    BOTS_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    MOVES_FIELD_NUMBER: _ClassVar[int]
    FAULTS_FIELD_NUMBER: _ClassVar[int]
    OVER_FIELD_NUMBER: _ClassVar[int]
    id: str
    bots: _containers.RepeatedScalarFieldContainer[str]
    key: bytes
    moves: bytes
    faults: _containers.RepeatedCompositeFieldContainer[_referee_pb2.Fault]
    over: bool
    def __init__(self, id: _Optional[str] = ..., bots: _Optional[_Iterable[str]] = ..., key: _Optional[bytes] = ..., moves: _Optional[bytes] = ..., faults: _Optional[_Iterable[_Union[_referee_pb2.Fault, _Mapping]]] = ..., over: bool = ...) -> None: ...
