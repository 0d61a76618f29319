"""The list of dock panels. Each describes itself in its `spec`."""

from mimic_gui.components.panel import Panel
from mimic_gui.panels.answer.panel import AnswerPanel
from mimic_gui.panels.auto.panel import AutoPanel
from mimic_gui.panels.bayes.panel import BayesPanel
from mimic_gui.panels.map.panel import MapPanel
from mimic_gui.panels.neighbours.panel import NeighboursPanel
from mimic_gui.panels.network.panel import NetworkPanel
from mimic_gui.panels.origin.panel import OriginPanel
from mimic_gui.panels.pairs.panel import PairsPanel
from mimic_gui.panels.preview.panel import PreviewPanel
from mimic_gui.panels.review.panel import ReviewPanel
from mimic_gui.panels.rules.panel import RulesPanel
from mimic_gui.panels.state.panel import StatePanel
from mimic_gui.panels.timeline.panel import TimelinePanel
from mimic_gui.panels.tour.panel import TourPanel
from mimic_gui.panels.tree.panel import TreePanel
from mimic_gui.panels.verdicts.panel import VerdictsPanel
from mimic_gui.panels.why_not.panel import WhyNotPanel

PANELS: tuple[type[Panel], ...] = (
    StatePanel,
    AnswerPanel,
    TreePanel,
    NeighboursPanel,
    BayesPanel,
    VerdictsPanel,
    PairsPanel,
    TimelinePanel,
    MapPanel,
    ReviewPanel,
    RulesPanel,
    OriginPanel,
    WhyNotPanel,
    NetworkPanel,
    AutoPanel,
    TourPanel,
    PreviewPanel,
)
"""In the order of View > Panels, where they get the keys Ctrl+1 to Ctrl+9 and then Alt+1 to Alt+9."""
