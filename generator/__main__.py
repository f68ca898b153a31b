"""The `annai` command. Every worker imports this file again, so it imports next to nothing."""

import os


def main() -> None:
    # The workers already fill the cores, and a single thread sums in the same order everywhere.
    for variable in "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS":
        os.environ.setdefault(variable, "1")

    from generator.cli import run

    run()


if __name__ == "__main__":
    main()
