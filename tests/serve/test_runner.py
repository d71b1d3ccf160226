import asyncio
import threading

from gitmem.serve.runner import Runner


def test_the_loop_goes_on_beside_a_slow_job_and_jobs_keep_their_order():
    async def scene():
        runner, released, done = Runner(), threading.Event(), []
        jobs = (lambda: done.append(released.wait(60)), lambda: done.append("second"))
        tasks = [asyncio.create_task(runner.run(job)) for job in jobs]
        await asyncio.sleep(0)
        assert done == []
        released.set()
        await asyncio.gather(*tasks)
        return await runner.run(lambda: done)

    assert asyncio.run(scene()) == [True, "second"]
