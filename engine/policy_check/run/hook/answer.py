"""Answering one event of an agent: check its project, and say what is new to the session. Nothing is repaired."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from policy_check.base.errors import PolicyCheckError
from policy_check.base.folders import state_folder
from policy_check.evaluate.evaluation import Evaluation
from policy_check.evaluate.job import Job
from policy_check.evaluate.parallel.scheduler import Scheduler
from policy_check.policy.texts import bundled_names
from policy_check.report.model import Finding, Report
from policy_check.run.api import run
from policy_check.run.discovery import Project, UnrecognisedError
from policy_check.run.hook import wording
from policy_check.run.hook.agents import Event, Protocols
from policy_check.run.hook.session import Account, Session
from policy_check.run.hook.store import Store, StoreError, open_store, store_folder
from policy_check.tree import paths
from policy_check.tree.protocol import Tree

MAX_HOLDS = 2


class Choices(NamedTuple):
    """What the hook's command line says."""

    policies: tuple[str, ...] = ()
    allowed_paths: tuple[str, ...] = ()
    allowed_variables: tuple[str, ...] = ()
    mistake: str | None = None
    """What was wrong with it, if anything."""


class Answer(NamedTuple):
    """Each is a key of an agent's `replies`."""

    model: str = ""
    hold: str = ""
    user: str = ""


def answer_event(event: Event, protocols: Protocols, choices: Choices, tree: Tree) -> Answer:
    try:
        return _Answering(event, protocols, choices, tree).answer()
    except StoreError as error:
        # Without the store nothing can be said only once, so this is said only at the start.
        return Answer(user=wording.problem(str(error)) if event.moment == "start" else "")


class _Answering:
    """The checks run first, and outside the store's lock, since they can be slow."""

    def __init__(self, event: Event, protocols: Protocols, choices: Choices, tree: Tree) -> None:
        self.event, self.protocols, self.choices, self.tree = event, protocols, choices, tree
        self.key = ("session", event.session, choices.policies)
        self.folder = store_folder(event)
        self.problems = [choices.mistake] if choices.mistake else []
        self.obstacles: list[str] = []
        """Why rules that could be evaluated before this tool call no longer can."""
        self.jobs = self._find_jobs()
        self.reports = list(self._check())
        self.log_state = self._log_state()
        self.context = self._check_context()

    def answer(self) -> Answer:
        # A session that starts outside any project is noted too, but that must leave nothing in its folder.
        is_noted = self.event.moment == "start" and self.folder.startswith(state_folder())
        if not (self.reports or self.problems or is_noted):
            return Answer()
        with open_store(self.folder) as store:
            session = store.load(*self.key) or Session()
            for report in self.reports:
                self._take_in(report, session, store)
            answer = self._answer_for(session)
            store.save(session, *self.key)
            if self.event.moment == "start":
                store.drop_old()
        return answer

    def _find_jobs(self) -> list[Job]:
        jobs: dict[tuple[str, str], Job] = {}
        for folder in self.event.folders:
            with self._noting_problems():
                jobs |= {(job.target, job.policy.path): job for job in self._jobs_for(folder)}
        return list(jobs.values())

    def _jobs_for(self, folder: str) -> list[Job]:
        """Where no marker shows a project, the session's own still counts: it may have gone into a subfolder."""
        project = Project(folder, self.choices.allowed_paths, self.tree)
        jobs = self._jobs_in(project)
        if any(project.is_marked_for(job.policy) for job in jobs):
            return jobs
        for target, account in self._stored_session().accounts.items():
            if paths.contains(target, project.start):
                project = Project(target, self.choices.allowed_paths, self.tree)
                # Deleting a policy's marker is damage too, so that policy still runs.
                bundled = [policy.name for policy in account.baseline.policies if policy.name in bundled_names()]
                references = self.choices.policies or bundled
                jobs = self._jobs_in(project)
                return jobs or (project.jobs(references, self.choices.allowed_variables) if references else [])
        return jobs

    def _jobs_in(self, project: Project) -> list[Job]:
        try:
            jobs = project.jobs(self.choices.policies, self.choices.allowed_variables)
        except UnrecognisedError:
            return []
        return [job for job in jobs if not job.policy.target.markers or project.is_marked_for(job.policy)]

    def _check(self) -> Iterator[Report]:
        for target in dict.fromkeys(job.target for job in self.jobs):
            with self._noting_problems():
                report = run([job for job in self.jobs if job.target == target], self.tree, Scheduler(), repeats=False)
                self.problems += [f"{each.code or 'an output'}: {each.message}" for each in report.failures[:1]]
                yield report._replace(rules=(), notices=(), outputs={}, texts=(), seconds_by_rule={})

    def _check_context(self) -> list[Finding] | None:
        """Returns the findings of the first policy that judges the context window, or None if there is no figure."""
        event, mode = self.event, self.protocols.context_mode
        job = next((job for job in self.jobs if mode in job.policy.modes), None)
        if not job or event.moment != "tool" or event.subagent or not event.agent.reads_context:
            return None
        # Loading the code that reads logs takes a third of a hook's time.
        if self.log_state is None or self.log_state != self._stored_session().log_state:
            facts = {option: getattr(event, fact) for option, fact in self.protocols.context_options.items()}
            options = {option: value for option, value in facts.items() if value and option in job.policy.options}
            with suppress(PolicyCheckError):
                report = Evaluation(job._replace(options={mode: True, **options}), self.tree).report(run_id="")
                return None if report.failures else [*report.errors, *report.warnings]
        return None

    def _log_state(self) -> tuple[object, ...] | None:
        """What the context's figure depends on, or None if that is not certain."""
        with suppress(OSError):
            if self.event.log and (stamp := self.tree.stamp(self.event.log)).is_settled(time.time_ns()):
                return self.event.log, *stamp, self.event.window, *(job.policy.digest for job in self.jobs)
        return None

    def _stored_session(self) -> Session:
        if not os.path.isdir(self.folder):
            return Session()
        with open_store(self.folder) as store:
            return store.load(*self.key) or Session()

    def _take_in(self, report: Report, session: Session, store: Store) -> None:
        key, started = ("target", report.target, self.choices.policies), self.tree.host.now
        blank = report._replace(findings=(), failures=())
        checked_at, previous = store.load(*key) or (0, blank)
        if started < checked_at <= time.time():
            # A hook that started later has finished first.
            report = previous
        else:
            store.save((started, report), *key)
        if report.target not in session.accounts:
            session.accounts[report.target] = Account(blank if report.target in session.started_in else report)
        if report.policies == previous.policies:
            self.obstacles += [each.message for each in report.failures if each not in previous.failures][:1]
        has_acted = self.event.moment in ("tool", "stop")
        caused = session.accounts[report.target].update(report, previous, has_acted=has_acted)
        store.update_record(report, self.event, caused)

    def _answer_for(self, session: Session) -> Answer:
        accounts = [session.accounts[report.target] for report in self.reports]
        match self.event.moment:
            case "start":
                if not (self.problems or self.reports):
                    session.started_in = [paths.real(folder) for folder in self.event.folders]
                answer = Answer(model="\n".join(map(wording.status, self.reports)))
            case "tool":
                told = [self._news(accounts), *map(wording.obstacle, self.obstacles), self._context_news(session)]
                answer = Answer(model="\n".join(filter(None, told)))
            case "stop":
                answer = self._at_end_of_turn(session, accounts)
            case _:
                return Answer()
        untold = [problem for problem in dict.fromkeys(self.problems) if problem not in session.problems_told]
        session.problems_told.update(untold)
        return answer._replace(user="\n".join(filter(None, [answer.user, *map(wording.problem, untold)])))

    def _news(self, accounts: Sequence[Account]) -> str:
        waiting = {(job.policy.name, rule.code) for job in self.jobs for rule in job.policy.rules if rule.waits}
        news = [finding for account in accounts for finding in account.take_news(waiting)]
        return wording.news(news) if news else ""

    def _context_news(self, session: Session) -> str:
        if self.context is not None:
            session.log_state = self.log_state
        if self.context == []:
            # The context was compacted, so each threshold can be passed again.
            session.context_told.clear()
        news = [finding for finding in self.context or () if finding.code not in session.context_told]
        session.context_told.update(finding.code for finding in news)
        return wording.context_warning(news) if news else ""

    def _at_end_of_turn(self, session: Session, accounts: Sequence[Account]) -> Answer:
        if self.tree.host.now < session.stopped_at <= time.time():
            # The hook is installed twice, and the other one has answered this same event.
            return Answer()
        session.stopped_at = time.time()
        remaining = [finding for account in accounts for finding in account.unsettled()]
        if remaining and session.holds < MAX_HOLDS:
            session.holds += 1
            return Answer(hold=wording.hold(remaining))
        session.holds = 0
        for account in accounts:
            account.let_go()
        return Answer(user=wording.let_go(remaining) if remaining else "")

    @contextmanager
    def _noting_problems(self) -> Iterator[None]:
        try:
            yield
        except StoreError:
            raise
        except (PolicyCheckError, OSError) as error:
            self.problems.append(str(error))
