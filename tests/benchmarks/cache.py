"""Runs with the cache, against mlir-opt on the same 2,000 functions."""

import filecmp
import shutil
import statistics
import tempfile
from pathlib import Path

from engine import PEER, PIPELINE, PROGRAM, Contender, write_input


def main(rounds: int = 9) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ir, cache = write_input(folder, 2000), ["--cache", str(folder / "cache")]
        edited = PIPELINE.replace("reconcile-unrealized-casts", "symbol-dce")

        def ours(pipeline: str, output: str, *flags: str) -> Contender:
            recipe = folder / f"{'edited' if pipeline == edited else 'first'}.yaml"
            recipe.write_text(f'pipeline: "{pipeline}"')
            return Contender([PROGRAM, str(recipe), ir, "-o", str(folder / output), *flags])

        def peer(pipeline: str, output: str) -> Contender:
            return Contender([PEER, f"--pass-pipeline={pipeline}", ir, "-o", str(folder / output)])

        plain, filling = ours(PIPELINE, "plain"), ours(PIPELINE, "filling", *cache)
        again, after_edit = ours(PIPELINE, "again", *cache), ours(edited, "edit", *cache)
        whole, whole_edited = peer(PIPELINE, "peer"), peer(edited, "peer-edit")
        for _ in range(rounds):
            shutil.rmtree(folder / "cache", ignore_errors=True)
            for contender in plain, filling, again, whole, after_edit, whole_edited:
                contender.run()
        for output, wanted in ("filling", "peer"), ("again", "peer"), ("edit", "peer-edit"):
            if not filecmp.cmp(folder / output, folder / wanted, shallow=False):
                raise SystemExit(f"the outputs differ: {output}")

        for case, we, other in [("nothing has changed", again, whole),
                                ("the last step is edited", after_edit, whole_edited)]:
            print(f"{case}: {statistics.median(we.seconds) * 1e3:.0f} ms, "
                  f"{other.ratio_to(we):.1f} times as fast as mlir-opt")
        print(f"filling the cache adds {filling.ratio_to(plain) - 1:+.1%}")


if __name__ == "__main__":
    main()
