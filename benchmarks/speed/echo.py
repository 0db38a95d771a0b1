"""A bare gRPC echo of one decision a message: no rules, no clocks and no store.

Like the referee, the server is grpc.aio on a Unix socket. Like a bot, the client is a second
process with a blocking stream. Run alone, this file is the client.
"""

import asyncio
import queue
import sys
import tempfile
import time

import grpc

REQUEST, ANSWER = bytes(120), bytes(8)  # About the size of a real request and answer.
WARM_UP = 200


def echo_rate(seconds: float) -> float:
    """Round trips a second, with start-up left out."""
    return asyncio.run(_serve(seconds))


async def _serve(seconds: float) -> float:
    rates = []

    async def play(_: object, context: grpc.aio.ServicerContext[bytes, bytes]) -> None:
        async def round_trip() -> None:
            await context.write(REQUEST)
            await context.read()

        for _ in range(WARM_UP):
            await round_trip()
        trips, began = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - began) < seconds:
            await round_trip()
            trips += 1
        rates.append(trips / elapsed)

    handler: grpc.RpcMethodHandler[bytes, bytes] = grpc.stream_stream_rpc_method_handler(play)
    server = grpc.aio.server(
        handlers=[grpc.method_handlers_generic_handler("Echo", {"Play": handler})]
    )
    with tempfile.TemporaryDirectory() as folder:
        target = f"unix:{folder}/echo"
        server.add_insecure_port(target)
        await server.start()
        client = await asyncio.create_subprocess_exec(sys.executable, __file__, target)
        await client.wait()
        await server.stop(None)
    return rates[0]


def _answer(target: str) -> None:
    answers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    with grpc.insecure_channel(target) as channel:
        play: grpc.StreamStreamMultiCallable[bytes, bytes] = channel.stream_stream("/Echo/Play")
        for _ in play(iter(answers.get, b"")):
            answers.put(ANSWER)
        answers.put(b"")


if __name__ == "__main__":
    _answer(sys.argv[1])
