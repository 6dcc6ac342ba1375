"""Remake the bundled data from its seeds."""

import argparse
from pathlib import Path

from tqdm import tqdm

from data.render import cast, sets
from data.render.filming import write_csv
from workbench.media.resources import shipped


def main() -> None:
    parser = argparse.ArgumentParser("python -m data.render", description=__doc__)
    parser.add_argument("only", nargs="*", help='sets or clips by name, or "views" (default: all)')
    parser.add_argument("-o", "--output", type=Path, default=shipped("data/bundled"))
    arguments, clips = parser.parse_args(), sets.catalogue()
    only, folder = arguments.only or ["views", *clips["name"]], arguments.output
    if unknown := set(only) - {"views", *clips["name"], *clips["set"]}:
        parser.error(f"no set or clip is named {', '.join(sorted(unknown))}; see data/README.md")
    folder.mkdir(parents=True, exist_ok=True)
    write_csv(clips, folder / "clips.csv")
    write_csv(cast.table(), folder / "people.csv")
    if "views" in only:
        sets.views(folder / "views")
    for name, group, who, _ in tqdm(clips[clips.isin(only).any(axis=1)].to_numpy(), unit="clip"):
        sets.FILMERS[group](folder / group / f"{name}.mp4", who)


if __name__ == "__main__":
    main()
