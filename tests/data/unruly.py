"""A raw gRPC client that misbehaves in the manner that its argument names."""

import os
import queue
import sys
import time

import grpc

from ninehole.v1 import referee_pb2 as pb

manner, token = sys.argv[1], os.environ["NINEHOLE_TOKEN"]
channel = grpc.insecure_channel(os.environ["NINEHOLE_SERVER"], [("grpc.enable_http_proxy", 0)])
play = channel.stream_stream("/ninehole.v1.RefereeService/Play")


def join(token):
    return pb.PlayRequest(join=pb.Join(token=token)).SerializeToString()


def answer(ids, actions):
    return pb.PlayRequest(answers=pb.Answers(ids=ids, actions=actions)).SerializeToString()


outbox = queue.Queue()
outbox.put(join(token))
if manner == "hangs up at once":
    outbox.put(None)
stream = play(iter(outbox.get, None))
if manner == "stops reading":
    time.sleep(600)

for response in map(pb.PlayResponse.FromString, stream):
    if manner == "tries tokens":
        for _ in response.starts:
            codes = (play(iter([join(tried)])).code().name for tried in ("wrong", token))
            os.write(1, f"{' '.join(codes)}\n".encode())
    requests = response.requests
    ids, actions = list(requests.ids), [legal[:4] for legal in requests.legal_actions]
    if not ids:
        continue
    match manner:
        case "answers twice":
            outbox.put(answer(ids * 2, actions * 2))
        case "answers another's request":
            outbox.put(answer([ids[0] + 1000], actions))
        case "oversized":
            outbox.put(answer(ids, [bytes(2 << 20)]))
        case "malformed":
            outbox.put(b"\xff\xff\xff")
        case _:
            outbox.put(answer(ids, actions))
outbox.put(None)
if manner == "hangs up at once":  # If it exited too, the fault could name either.
    time.sleep(600)
