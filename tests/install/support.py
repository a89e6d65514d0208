import json
import os
import tomllib

from curator.user_files.backups import state_folder

THEIR_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint.sh"}]}


def snapshot(folder):
    """Every name below `folder` with its link, or its mode and bytes. curate's backups are left out."""
    ours = state_folder()
    paths = [
        path for path in folder.rglob("*") if not (path.is_relative_to(ours) or ours.is_relative_to(path))
    ]
    return {
        str(path.relative_to(folder)): os.readlink(path)
        if path.is_symlink()
        else (path.stat().st_mode, path.is_file() and path.read_bytes())
        for path in paths
    }


def load(path):
    text = path.read_text("utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)


def edit_json(path, edit):
    data = load(path)
    edit(data)
    path.write_text(json.dumps(data, indent=2) + "\n")


def commands(path, event):
    return [handler["command"] for group in load(path)["hooks"][event] for handler in group["hooks"]]
