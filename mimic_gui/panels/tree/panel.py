"""The decision tree: the path taken, the whole of it, and its rules."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget

from mimic_gui.components.action_menu import actions_width
from mimic_gui.components.panel import Actions, Enlarge, LearnerPanel, PanelSpec, Place
from mimic_gui.panels.tree.layout import Layout
from mimic_gui.panels.tree.path_canvas import PathCanvas
from mimic_gui.panels.tree.presenter import TreeCards, rule_nodes, rules_sheet
from mimic_gui.panels.tree.whole_canvas import WholeCanvas
from mimic_gui.presenters.cells import Cell
from mimic_gui.state.workspace import Workspace
from mimic_gui.widgets.controls import Tabs, link
from mimic_gui.widgets.icons import enlarge_button
from mimic_gui.widgets.layouts import STRETCH, column, framed, row, scrolling
from mimic_gui.widgets.sheet_view import SheetView, cell_width
from mimica.learners.tree import Tree, TreeEvidence

HELP = "The tests that led to the answer. Hover over a card for its numbers, and click it for its pairs."
PATH, WHOLE, RULES = range(3)
ROOMY = 320


class TreePanel(LearnerPanel):
    """Shows the tree as a path, whole, or as rules."""

    spec = PanelSpec(
        "tree",
        "Decision tree",
        HELP,
        Place("below", "answer", 9),
        Enlarge("Enlarge the tree", "Shift+T", ("knn", "bayes")),
    )

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__(workspace, commands, "tree")
        self.tabs, self.pages = Tabs("Path", "Whole tree", "Rules"), QStackedWidget()
        self.path, self.whole = PathCanvas(), WholeCanvas()
        self.rules = SheetView("The tree as rules", self.doc.style_of, wrapped=1)
        self._rule_nodes: list[int] = []
        self._ruled: Tree | None = None
        scroller = scrolling(self.path)
        self.path.setAutoFillBackground(False)
        for page in (scroller, self.whole, self.rules):
            self.pages.addWidget(page)
        self.unfold, self.fold, self.fit = link("Unfold all"), link("Fold", "Fold all but the path"), link("Fit")
        self.unfold.clicked.connect(lambda: self.whole.fold_all(True))
        self.fold.clicked.connect(lambda: self.whole.fold_all(False))
        self.fit.clicked.connect(self.whole.fit)
        self.tools = framed(row(self.unfold, self.fold, self.fit, spacing=0))
        self._enlarge, self._made_room = commands["enlarge_tree"], False
        self.tabs.chosen.connect(self._make_room)
        self.tabs.chosen.connect(self.show_evidence)
        self.path.branch_picked.connect(self._open_branch)
        self.rules.picked.connect(lambda place: self._show_pairs(self._rule_nodes[place]))
        for canvas in (self.path, self.whole):
            canvas.node_picked.connect(self._show_pairs)
        enlarge = enlarge_button(commands["enlarge_tree"])
        self.arrange([self.choice, self.stance, STRETCH, self.tools, self.tabs, enlarge], column(self.pages))

    @property
    def evidence(self) -> TreeEvidence:
        evidence = self.shown.decision("tree").evidence
        assert isinstance(evidence, TreeEvidence)
        return evidence

    def _show_pairs(self, node: int) -> None:
        assert self.drawn and isinstance(self.drawn[0], TreeEvidence)
        self.workspace.highlight.show_node(self.drawn[0].tree, node, self.drawn[1])

    def _make_room(self, page: int) -> None:
        """Enlarge a small panel for the whole tree, and shrink it again for the path."""
        if page == WHOLE and self.height() < ROOMY and not self._enlarge.isChecked():
            self._made_room = True
            self._enlarge.trigger()
        elif page == PATH and self._made_room:
            self._made_room = False
            if self._enlarge.isChecked():
                self._enlarge.trigger()

    def _open_branch(self, node: int) -> None:
        self.tabs.choose(WHOLE)
        # The panel may have just been enlarged, and the branch is centred in its new size.
        QTimer.singleShot(0, self, lambda: self.whole.reveal(node))

    def reset(self) -> None:
        super().reset()
        self._ruled = None
        for canvas in (self.path, self.whole):
            canvas.cards, canvas.plan = None, Layout()

    def show_evidence(self) -> None:
        evidence, page = self.evidence, self.tabs.current
        cards, tree = TreeCards(self.workspace, evidence), evidence.tree
        self.pages.setCurrentIndex(page)
        self.tools.setVisible(page == WHOLE)
        if page != RULES:
            (self.path, self.whole)[page].show_cards(cards)
            return
        if tree is not self._ruled:
            self._ruled, self._rule_nodes = tree, rule_nodes(tree)
        lead = "mean of " if self.doc.output.part else ""
        agreeing = max(132, cell_width(Cell(f"{lead}{len(tree.training):,} of {len(tree.training):,} pairs")))
        self.rules.show_sheet(rules_sheet(cards, self._rule_nodes), (actions_width(self.workspace), 1, agreeing))
        leaf = evidence.path[-1]
        self.rules.mark(-1 if tree.splits[leaf] else self._rule_nodes.index(leaf))
