"""Fitting and asking the learners, against scikit-learn and faiss."""

import faiss
import numpy as np
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from mimica import Settings
from mimica.learners import tree as trees
from mimica.learners.base import TrainingSet
from tests.benchmarks.speed.play import HELD_BACK, OneHot
from tests.benchmarks.speed.timing import Figure, in_turn, per_call

SKLEARN = "scikit-learn"


def measure(play):
    companion, settings = play.session.companion, Settings()
    pairs, vectors = companion.recorded, OneHot(companion.recorded)
    table, actions = vectors.of_cases(pairs), pairs.action.data
    peer_tree = DecisionTreeClassifier(criterion="entropy", max_depth=12, random_state=0)
    fits = in_turn(lambda: trees.fit(TrainingSet.of(pairs), settings), lambda: peer_tree.fit(table, actions))
    yield Figure("Fit the tree", f"{SKLEARN}, entropy, depth 12", *fits, 0.1)

    later, (tree, knn, bayes) = play.later, map(companion.model, ("tree", "knn", "bayes"))
    done = later.action.coerced(pairs.action.feature).data
    right = (np.mean(chosen == done) for chosen in (tree.choose(later), peer_tree.predict(vectors.of_cases(later))))
    yield Figure("Its accuracy on other play", "the same", *right, 1, "%")

    def peer_path(state):
        vector = vectors.of_state(state)
        return peer_tree.predict_proba(vector), peer_tree.decision_path(vector)

    states, peer_bayes = play.states[:500], GaussianNB().fit(table, actions)
    yield Figure("One tree decision, with its path", SKLEARN, *per_call(tree.decide, peer_path, states), 0.1)
    yield Figure("The same, through `Session.explain`", SKLEARN, *per_call(play.session.explain, peer_path, states))
    both = per_call(bayes.decide, lambda state: peer_bayes.predict_log_proba(vectors.of_state(state)), states)
    yield Figure("One Bayes decision, with its terms", SKLEARN, *both, 0.15)

    faiss.omp_set_num_threads(1)
    index = faiss.IndexFlatL2(table.shape[1])
    index.add(table)
    knn.decide({})
    both = per_call(knn.decide, lambda state: index.search(vectors.of_state(state), settings.k), states[:50])
    yield Figure("One exact neighbour search", "faiss, flat", *both, 0.8)

    queries, peer_knn = later.take(slice(HELD_BACK)), KNeighborsClassifier(settings.k).fit(table, actions)
    both = in_turn(lambda: knn.choose(queries), lambda: peer_knn.predict(vectors.of_cases(queries)))
    yield Figure(f"{HELD_BACK:,} neighbour searches", SKLEARN, *both, 0.75)
