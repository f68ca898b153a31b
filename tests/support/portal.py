"""A portal's folder, driven through the `annai` command."""

import json
import os
import shutil
import subprocess
import sys

COMMAND = [sys.executable, "-m", "generator"]


class Portal:
    def __init__(self, folder):
        self.folder = folder
        self.site = folder / "site"
        self.lock = folder / "themes.lock"

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def write_jsonl(self, name, rows):
        return self.write(name, "".join(json.dumps(row) + "\n" for row in rows))

    def configure(self, **settings):
        """Write themes.yaml. Unless told otherwise, loopback is crawled with no delay."""
        defaults = {"crawl": {"delay": 0, "allow_networks": ["127.0.0.0/8"]}, "sources": []}
        self.write("themes.yaml", json.dumps(defaults | settings, ensure_ascii=False, indent=1))

    def start(self, *arguments, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        return subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            encoding="utf-8",
            **options,
        )

    def run(self, *arguments, status=0, env=None, **options):
        """Run a command, and check its exit status and that it shows no traceback."""
        with self.start(*arguments, env=env, **options) as process:
            try:
                stdout, stderr = process.communicate(timeout=240)
            finally:
                process.kill()
        assert "Traceback" not in stderr, stderr
        assert process.returncode == status, stderr
        return subprocess.CompletedProcess(arguments, status, stdout, stderr)

    def build(self, *arguments, status=0, env=None, day=None, **settings):
        """Build, with new settings if any are given, on `day` (an ISO date) if that is."""
        if settings:
            self.configure(**settings)
        clock = {"ANNAI_NOW": f"{day}T12:00:00Z"} if day else {}
        return self.run("build", *arguments, status=status, env=clock | (env or {}))

    def theme(self, theme_id):
        return json.loads((self.site / "themes" / theme_id / "index.json").read_bytes())

    def links(self, theme_id):
        """Every link of the theme, by URL."""
        theme = self.theme(theme_id)
        groups = [sense["links"] for sense in theme["senses"]] + [theme["other"]]
        return {link["url"]: link for links in groups for link in links}

    def recommendations(self, user_id):
        listing = json.loads((self.site / "users" / user_id / "index.json").read_bytes())
        return listing["recommendations"]

    def files(self):
        """The site's files, by relative path."""
        paths = (path for path in self.site.rglob("*") if path.is_file())
        return {path.relative_to(self.site).as_posix(): path.read_bytes() for path in paths}

    def forget_cache(self):
        shutil.rmtree(self.folder / ".annai")
