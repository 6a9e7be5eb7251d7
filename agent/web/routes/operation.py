"""For monitoring."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST

from agent.service import health, metrics
from agent.web.routes.api import BEARER, TokenRoute, token_name
from agent.web.security import TheDesk

router = APIRouter(tags=["monitoring"])


@router.get("/health")
def report_health(request: Request, desk: TheDesk) -> Response:
    """200 while mail is being read, else 503. Needs no token; with one, the answer names the problems."""
    report = health.report(desk)
    problems = {"problems": report.problems} if token_name(request) else {}
    return JSONResponse({"ok": report.ok, **problems}, 200 if report.ok else 503)


def report_metrics(desk: TheDesk) -> Response:
    """In the Prometheus text format."""
    return Response(metrics.render(desk), media_type=CONTENT_TYPE_LATEST)


router.add_api_route("/metrics", report_metrics, dependencies=[BEARER], route_class_override=TokenRoute)
