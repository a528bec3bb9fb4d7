"""What is measured of the broker, beside sandbox-runtime with its credential masking on."""

import subprocess
from collections.abc import Iterator
from pathlib import Path

from projects import SECRET, Project
from table import Bench, Row, milliseconds, ratio
from timing import Process, Resident, medians

REQUESTS = 200
MEGABYTES = 200


def start_server(project: Project) -> tuple[subprocess.Popen[str], str]:
    """An HTTPS server on loopback that answers only to the real key. Gives its host and port."""
    key, certificate = str(project.home / "server.key"), str(project.home / "server.crt")
    authority = str(project.home / "authority.crt")
    request = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    project.prepare(*request, "-subj", "/CN=root", "-keyout", f"{authority}.key", "-out", authority)
    request += ["-subj", "/CN=api", "-CA", authority, "-CAkey", f"{authority}.key", "-keyout", key, "-out", certificate]
    project.prepare(*request, "-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=CA:FALSE")
    project.env |= dict.fromkeys(["SSL_CERT_FILE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"], authority)
    script = str(Path(__file__).resolve().with_name("api-server.mjs"))
    server = project.start(["node", script, key, certificate, SECRET, str(MEGABYTES)])
    assert server.stdout
    return server, f"localhost:{server.stdout.readline().strip()}"


def launchers(project: Project, address: str) -> dict[str, list[str]]:
    found = {"`readignore run`": ["readignore", "run", "--"]}
    if project.which("srt"):
        network = {"allowedDomains": ["localhost"], "deniedDomains": [], "tlsTerminate": {}}
        files = {"denyRead": [".env"], "allowWrite": ["."], "denyWrite": []}
        credentials = {"envVars": [{"name": "SHOP_API_KEY", "mode": "mask"}]}
        settings = {"network": network, "filesystem": files, "credentials": credentials}
        found["sandbox-runtime"] = ["srt", "--settings", str(project.store(settings)), "--"]
    project.env |= {"SHOP_API_URL": f"https://{address}", "SHOP_API_KEY": SECRET}
    return found


def broker(bench: Bench) -> Iterator[Row]:
    """The broker"""
    project = bench.workshop.fresh()
    project.write(".readignore", "[use]\n.env\n")
    server, address = start_server(project)
    sandboxes = launchers(project, address)
    yield ["", "No sandbox", *sandboxes]

    def times(url: str) -> list[float]:
        # sandbox-runtime's proxy is used for localhost only if no exception holds.
        curl = f"curl -fsS --noproxy '' -H \"Authorization: Bearer $SHOP_API_KEY\" 'https://{address}/{url}'"
        loop = project.write("../loop", f"while read -r _; do {curl} >/dev/null; echo $?; done\n")
        starts = [[], *sandboxes.values()]
        clients = [Resident(project, [*it, "sh", str(loop)], lambda _, status: status == "0\n") for it in starts]
        return medians(clients, bench.budget * 10)

    def lacks_secret(status: int, output: str) -> bool:
        return status == 0 and SECRET not in output

    starts = [Process(project, [*it, "env"], check=lacks_secret) for it in sandboxes.values()]
    yield ["Start", *bench.ratios(Process(project, ["env"]), starts, weight=6)]
    direct, *others = (time / REQUESTS for time in times(f"small/[1-{REQUESTS}]"))
    yield ["A request, kept alive", milliseconds(direct), *(f"+{milliseconds(it - direct)}" for it in others)]
    direct, *others = times("large")
    speeds = (f"{ratio(direct / time)} ({MEGABYTES / time:,.0f} MB/s)" for time in others)
    yield ["A download's speed", f"{MEGABYTES / direct:,.0f} MB/s", *speeds]
    server.terminate()
