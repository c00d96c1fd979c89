# Run this cell first. It installs what is missing, from the .whl file that came with the notebook.
import importlib
import site
import sys
from pathlib import Path
from subprocess import PIPE, STDOUT, Popen

NEEDS, EXTRAS = ["ers_training.lab"], ""
try:
    for name in NEEDS:
        importlib.import_module(name)
except ImportError:
    wheel = max(Path().glob("ers_env-*-any.whl"), default=None)
    if wheel is None:
        raise FileNotFoundError(
            f"Upload or copy the handout's .whl file into {Path.cwd()}, and run this cell again. "
            f'Or, in a clone of the project, run: pip install ".{EXTRAS}"'
        ) from None
    print("Installing, which can take a few minutes.", flush=True)
    command, said = [sys.executable, "-m", "pip", "install", f"{wheel}{EXTRAS}"], ""
    with Popen(command, stdout=PIPE, stderr=STDOUT, text=True, errors="replace") as pip:
        for line in pip.stdout:
            said += line
            if line.startswith(("Collecting", "Installing")):
                print(" ", *line.split()[:2], flush=True)
    if pip.returncode:
        raise RuntimeError(f"pip could not install {wheel}:\n{said[-2000:]}") from None
    if site.ENABLE_USER_SITE:  # on a shared server, pip has only now made this folder
        site.addsitedir(site.getusersitepackages())
    importlib.invalidate_caches()
print("Ready. If the next cell fails, restart the kernel and run both again.")
