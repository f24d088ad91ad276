import asyncio

from termweave.server.queue import Queue
from termweave.server.worker import Item


class Echo:
    def __init__(self):
        self.batches = []

    async def ask(self, items):
        self.batches.append([item.source for item in items])
        await asyncio.sleep(0)
        return self.batches[-1]


def answers(workers, texts):
    async def ask_all():
        queue = Queue(workers, 60)
        feeding = asyncio.create_task(queue.run())
        await asyncio.sleep(0.01)  # until every worker waits
        found = await asyncio.gather(*(queue.translate([Item(("en", "ja"), t)]) for t in texts))
        feeding.cancel()
        return [text for (text,) in found]

    return asyncio.run(ask_all())


def test_short_and_long_texts_go_to_different_workers():
    workers, texts = [Echo(), Echo()], ["a", "b" * 100] * 50
    assert answers(workers, texts) == texts
    assert [worker.batches for worker in workers] == [[texts[::2]], [texts[1::2]]]


def test_texts_of_one_length_still_use_every_worker():
    workers, texts = [Echo(), Echo(), Echo()], [f"text {n:02}" for n in range(60)]
    assert answers(workers, texts) == texts
    assert all(worker.batches for worker in workers)
