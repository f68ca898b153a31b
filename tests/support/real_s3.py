"""Ceph's S3 gateway on loopback, with one monitor and one disk held in memory."""

import subprocess
import uuid
from contextlib import ExitStack, contextmanager

from tests.support.programs import START_SECONDS, running
from tests.support.server import free_port

ACCESS_KEY, SECRET_KEY = "test-access", "test-secret"

SETTINGS = """\
[global]
fsid = {id}
mon host = {monitor}
auth cluster required = none
auth service required = none
auth client required = none
ms mon client mode = crc
run dir = {folder}
crash dir = {folder}
log file = {folder}/$name.log
mon cluster log file = {folder}/cluster.log
admin socket =
mon data = {folder}/mon
mon data avail crit = 0
paxos propose interval = 0.05
osd data = {folder}/osd
osd objectstore = memstore
osd pool default size = 1
osd pool default pg num = 1
osd pool default pgp num = 1
osd crush chooseleaf type = 0
rgw data = {folder}
rgw frontends = beast endpoint=127.0.0.1:{port}
rgw thread pool size = 32
[osd]
public addr = 127.0.0.1
cluster addr = 127.0.0.1
"""


@contextmanager
def real_s3(folder):
    """Yield the endpoint."""
    port, settings = free_port(), folder / "ceph.conf"
    monitor = f"[v2:127.0.0.1:{free_port()}]"
    settings.write_text(SETTINGS.format(id=uuid.uuid4(), monitor=monitor, port=port, folder=folder))
    (folder / "osd").mkdir()

    def run(program, *arguments):
        subprocess.run([program, "-c", settings, *arguments], check=True, timeout=START_SECONDS)

    with ExitStack() as daemons:

        def start(program, *arguments):
            daemon = subprocess.Popen([program, "-c", settings, "-f", *arguments])
            daemons.enter_context(daemon)
            daemons.callback(daemon.kill)

        run("monmaptool", "--create", "--addv", "a", monitor, folder / "monmap")
        run("ceph-mon", "--id=a", "--mkfs", f"--monmap={folder}/monmap")
        start("ceph-mon", "--id=a")
        run("ceph", "osd", "create")
        run("ceph-osd", "--id=0", "--mkfs")
        start("ceph-osd", "--id=0")
        keys = f"--access-key={ACCESS_KEY}", f"--secret={SECRET_KEY}"
        run("radosgw-admin", "user", "create", "--uid=test", "--display-name=test", *keys)
        with running(["radosgw", "-c", settings, "-f"], port, folder / "radosgw.log"):
            yield f"http://127.0.0.1:{port}"
