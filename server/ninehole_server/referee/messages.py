"""Builds the protocol's messages for a seat, and reads the answers that come back."""

import math
from typing import cast

from google.protobuf.message import DecodeError

from ninehole import _wire
from ninehole.v1 import referee_pb2 as pb
from ninehole_server.model.matches import Fault, FaultCause, FaultKind, MatchRecord
from ninehole_server.referee.table import Answer, Seat


class ProtocolError(Exception):
    """A client sent what the protocol does not allow."""


def match_start(seat: Seat, move_time: float) -> pb.MatchStart:
    match, params = seat.table.match, seat.table.spec.params
    return pb.MatchStart(
        table=seat.number,
        seat=seat.index,
        seats=match.seats,
        rules=_wire.encode_rules(match.rules),
        rng_seed=seat.table.spec.rng_seeds[seat.index],
        move_time=move_time if move_time < math.inf else 0,
        params=params[seat.index] if params else None,
    )


def match_end(seat: Seat, record: MatchRecord | None, with_names: bool) -> pb.MatchEnd:
    if record is None:
        return pb.MatchEnd(table=seat.number)
    return pb.MatchEnd(
        table=seat.number,
        events=seat.take_events(),
        totals=record.totals,
        places=record.places,
        faults=[encode_fault(fault) for fault in record.faults if fault.seat == seat.index],
        seat=seat.index,
        id=record.key.match_id if with_names else None,
        bots=record.key.seats if with_names else None,
    )


def encode_fault(fault: Fault, detailed: bool = True) -> pb.Fault:
    kind, detail = fault.cause.kind, fault.cause.detail if detailed else ""
    return pb.Fault(seat=fault.seat, hole=fault.hole, move=fault.move, kind=kind, detail=detail)


def read_request(data: bytes) -> pb.PlayRequest:
    if len(data) > _wire.MAX_MESSAGE_TO_REFEREE:
        limit = _wire.MAX_MESSAGE_TO_REFEREE >> 20
        raise ProtocolError(f"it sent a message over the limit of {limit} MiB")
    try:
        return pb.PlayRequest.FromString(data)
    except DecodeError:
        raise ProtocolError("a message could not be decoded") from None


def read_answers(message: pb.Answers, first_id: int, open_requests: int) -> list[Answer]:
    """The answers must be for the oldest open requests, in order."""
    ids = message.ids[:]
    if len(ids) != len(message.actions):
        raise ProtocolError("an answer's ids and actions differ in number")
    if len(ids) > open_requests or ids != list(range(first_id, first_id + len(ids))):
        raise ProtocolError("an answer was repeated, out of order, or for no open request")
    answers: list[Answer] = [*message.actions[:]]
    for failure in message.failures:
        if not first_id <= failure.id < first_id + len(ids):
            raise ProtocolError("a failure has an id that is not among those answered")
        answers[failure.id - first_id] = FaultCause(
            "illegal" if failure.kind == pb.FAILURE_KIND_ILLEGAL else "error",
            failure.detail[: _wire.MAX_DETAIL],
            failure.trace[-_wire.MAX_TRACE :],
        )
    if not all(first_id <= printed.id < first_id + len(ids) for printed in message.printed):
        raise ProtocolError("some output has an id that is not among those answered")
    return answers


def decode_fault(message: pb.Fault) -> Fault:
    cause = FaultCause(cast(FaultKind, message.kind), message.detail)
    return Fault(message.seat, message.hole, message.move, cause)
