from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from oracle_ui.api import validated
from oracle_ui.datasets.access import member_who_can
from oracle_ui.datasets.models import Can
from oracle_ui.discovery import serializers
from oracle_ui.discovery.analyses import start, state_of
from oracle_ui.discovery.asking import ask_experts
from oracle_ui.discovery.models import Topic


def analysis_view(topic: Topic, wanted: type[Serializer], ability: Can, purpose: str) -> type[APIView]:
    @extend_schema_view(
        get=extend_schema(responses=serializers.AnalysisOut, description="How the caller's latest run stands."),
        post=extend_schema(request=wanted, responses={202: serializers.AnalysisOut}, description=purpose),
    )
    class OneAnalysis(APIView):
        def get(self, request: Request, dataset_id: int) -> Response:
            return Response(serializers.AnalysisOut(state_of(member_who_can(ability, request, dataset_id), topic)).data)

        def post(self, request: Request, dataset_id: int) -> Response:
            state = start(member_who_can(ability, request, dataset_id), topic, validated(wanted, request.data))
            return Response(serializers.AnalysisOut(state).data, 202)

    return OneAnalysis


Peculiar = analysis_view(
    Topic.PECULIAR, serializers.PeculiarSettings, Can.BROWSE, "Rank peculiar records, values and entities."
)
Rules = analysis_view(
    Topic.RULES, serializers.RuleSettings, Can.BROWSE, "Find association, exception and peculiarity rules."
)
LinkedRules = analysis_view(
    Topic.LINKED, serializers.LinkedSettings, Can.BROWSE, "Find peculiarity rules across linked datasets."
)
Patterns = analysis_view(Topic.PATTERNS, serializers.PatternSettings, Can.BROWSE, "Count patterns in a column.")
CountColumns = analysis_view(
    Topic.COUNT_COLUMNS, serializers.CountColumnSettings, Can.MANAGE, "Add a column of counts for each pattern."
)


class AskExperts(APIView):
    @extend_schema(request=serializers.QuestionWish, responses={201: serializers.RequestedQuestion})
    def post(self, request: Request, dataset_id: int) -> Response:
        """Put a rule or a record ahead of the learner's own questions."""
        member = member_who_can(Can.BROWSE, request, dataset_id)
        question = ask_experts(member, **validated(serializers.QuestionWish, request.data))
        return Response(serializers.RequestedQuestion(question).data, 201)
