from .annotation.label_studio.pulling import PullSummary
from .annotation.label_studio.pushing import PushSummary
from .annotation.workflow.status import ReviewStatus
from .api.browsing import browse_benchmark
from .api.building import build_benchmark, init_manifest
from .api.checking import check_benchmark
from .api.combining import merge_benchmarks, select_items, vary_benchmark
from .api.fixing import (
    adopt_hand_edits,
    confirm_correction,
    discard_hand_edits,
    fix_benchmark,
    fix_item,
    list_corrections,
    undo_correction,
    withdraw_recording,
)
from .api.ideas import propose_ideas
from .api.import_export import export_benchmark, import_benchmark
from .api.opening import open_benchmark
from .api.releasing import (
    Diff,
    diff_benchmarks,
    publish_release,
    rebuild_release,
    release_benchmark,
    verify_benchmark,
)
from .api.reviewing import (
    ReviewServer,
    pull_review,
    push_review,
    review_baseline,
    review_status,
    serve_review,
)
from .api.runs.comparing import compare_runs, tabulate_runs
from .api.runs.evaluating import (
    check_hearing,
    estimate_evaluation,
    evaluate_model,
    open_run,
    score_predictions,
)
from .api.runs.grading import load_grader
from .api.runs.sweeping import sweep_model
from .benchmark.benchmark import Benchmark
from .benchmark.item import Clip, Item
from .benchmark.suite import MetricDescription, Suite
from .builders.summary import BuildSummary
from .builders.taxonomy.ideas import Ideas
from .core.errors import EarmarkError, InputError
from .curation.correction_list import ListedCorrection
from .curation.fixing import FixSummary
from .evaluate.asking.estimate import RunEstimate
from .evaluate.asking.grader import Grader
from .evaluate.asking.prompt_file import PromptFile
from .evaluate.comparing.comparison import Comparison
from .evaluate.comparing.score_table import ScoreTable
from .evaluate.runs.folder import Run, RunHeader
from .evaluate.runs.reply_lines import ReplyLine
from .evaluate.scoring.metrics import Metric, Scores
from .evaluate.scoring.usage import Prices, Usage
from .evaluate.studies.hearing_test import ProbeResult
from .evaluate.studies.sweep import SweepPoint
from .formats.exporting import ExportSummary
from .models.model import ModelSettings
from .models.prompt import AudioPart, Prompt, Reply
from .models.runner import Pace
from .qa.findings import Finding, QaReport
from .release.publishing import Publication
from .release.verifying import Verification
from .release.writing import ReleaseSummary
from .suites.mmae.api import calibrate_judge, reword_rubrics, score_mmae
from .suites.mmae.rewording import Reworded
from .suites.mmae.scoring.calibration import Calibration
from .suites.mmae.scoring.official_script import UpstreamScores

__version__: str

__all__ = [
    "AudioPart",
    "Benchmark",
    "BuildSummary",
    "Calibration",
    "Clip",
    "Comparison",
    "Diff",
    "EarmarkError",
    "ExportSummary",
    "Finding",
    "FixSummary",
    "Grader",
    "Ideas",
    "InputError",
    "Item",
    "ListedCorrection",
    "Metric",
    "MetricDescription",
    "ModelSettings",
    "Pace",
    "Prices",
    "ProbeResult",
    "Prompt",
    "PromptFile",
    "Publication",
    "PullSummary",
    "PushSummary",
    "QaReport",
    "ReleaseSummary",
    "Reply",
    "ReplyLine",
    "ReviewServer",
    "ReviewStatus",
    "Reworded",
    "Run",
    "RunEstimate",
    "RunHeader",
    "ScoreTable",
    "Scores",
    "Suite",
    "SweepPoint",
    "UpstreamScores",
    "Usage",
    "Verification",
    "adopt_hand_edits",
    "browse_benchmark",
    "build_benchmark",
    "calibrate_judge",
    "check_benchmark",
    "check_hearing",
    "compare_runs",
    "confirm_correction",
    "diff_benchmarks",
    "discard_hand_edits",
    "estimate_evaluation",
    "evaluate_model",
    "export_benchmark",
    "fix_benchmark",
    "fix_item",
    "import_benchmark",
    "init_manifest",
    "list_corrections",
    "load_grader",
    "merge_benchmarks",
    "open_benchmark",
    "open_run",
    "propose_ideas",
    "publish_release",
    "pull_review",
    "push_review",
    "rebuild_release",
    "release_benchmark",
    "review_baseline",
    "review_status",
    "reword_rubrics",
    "score_mmae",
    "score_predictions",
    "select_items",
    "serve_review",
    "sweep_model",
    "tabulate_runs",
    "undo_correction",
    "vary_benchmark",
    "verify_benchmark",
    "withdraw_recording",
]
