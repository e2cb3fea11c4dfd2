import type agents from '../../../share/agents.json'
import type { ApiErrorCode } from './api-error.ts'

/**
 * Every code that a `Refusal` can have. Programs match on these, so a code is never renamed. The
 * manual lists each under the command that gives it.
 */
export type ErrorCode =
  | CommonCode
  | CoordinationCode
  | DistributionCode
  | ExecutionCode
  | HarnessCode
  | IssuesCode
  | KernelCode
  | MethodCode
  | SpecCode
  | WorkflowCode

/** For a code that comes from data: a stored record, a worker, a validation rule or a user's flag. */
export function codeFromData(code: string): ErrorCode {
  return code as ErrorCode
}

type CommonCode =
  | ('backend_missing' | 'binding_misplaced' | 'binding_required' | 'cancelled' | 'check_failed')
  | ('check_input_missing' | 'checks_failed' | 'commit_unverified' | 'config_invalid')
  | ('disk_full' | 'git_failed' | 'host_error' | 'internal_error' | 'invalid_check')
  | ('invalid_command' | 'invalid_config' | 'invalid_encoding' | 'invalid_glossary')
  | ('invalid_input' | 'invalid_issue' | 'invalid_receipt' | 'invalid_request' | 'limit_exceeded')
  | ('lock_unavailable' | 'merge_busy' | 'model_map_invalid' | 'no_merge_base')
  | ('not_a_repository' | 'not_installed' | 'not_primary' | 'not_resumable' | 'part_missing')
  | 'confinement_invalid'
  | ('record_unreadable' | 'recovery_failed' | 'sandbox_unavailable' | 'specs_unloadable')
  | ('stale_proposal' | 'system_error' | 'unknown_module' | 'unknown_revision' | 'unknown_run')
  | ('secret_in_change' | 'subfolder_unsupported')
  | ('unreadable_file' | 'worker_blocked' | 'workspace_busy' | 'workspace_retired')

type CoordinationCode =
  | ('already_answered' | 'binding_failed' | 'branch_exists' | 'changed_outside')
  | ('decision_log_failed' | 'decision_log_uncommitted' | 'delivery_by_method')
  | ('delivery_unverified' | 'dirty_worktree' | 'foreign_merge' | 'invalid_error')
  | ('invalid_task_id' | 'invalid_transition' | 'issues_unavailable' | 'merge_conflict')
  | ('merge_diverged' | 'missing_worktree' | 'no_report' | 'not_merged' | 'not_merging')
  | ('not_task_worktree' | 'nothing_to_escalate' | 'outside_task' | 'path_exists')
  | ('primary_dirty' | 'record_conflict' | 'rollback_failed' | 'run_lost' | 'session_failed')
  | ('session_running' | 'session_stop_failed' | 'start_failed' | 'task_closed' | 'task_exists')
  | ('unbound_worktree' | 'unknown_escalation' | 'unknown_report' | 'unknown_task')
  | ('wait_failed' | 'wait_timeout' | 'wait_unreachable' | 'worktree_failed')
  | ('already_landed' | 'pull_requests_off' | 'pull_requests_on' | 'remote_ahead')
  | ('remote_failed' | 'unknown_remote' | 'unpushed_commits')
  | 'worktree_not_ignored'

type DistributionCode =
  | ('concorde_busy' | 'develop_unavailable' | 'install_failed' | 'need_missing' | 'setup_busy')
  | (
      | 'source_missing'
      | 'tasks_installed'
      | 'tasks_open'
      | 'unknown_page'
      | 'unknown_part'
      | 'unknown_schema'
    )
  | 'update_required'

type ExecutionCode =
  | ('check_sandbox_unavailable' | 'checkout_unavailable' | 'detach_failed')
  | ('input_not_admissible' | 'modules_removed' | 'preparation_changed_commit')
  | ('preparation_command_failed' | 'preparation_failed' | 'preparation_invalid')
  | ('preparation_sandbox_unavailable' | 'preparation_timed_out' | 'project_python_missing')
  | ('refused' | 'result_unsaved' | 'run_exists' | 'run_store_unwritable' | 'run_unrecorded')
  | ('budget_spent' | 'stale_evidence' | 'unknown_check')

type HarnessCode =
  | ApiErrorCode
  | ('acp_failed' | 'apply_failed' | 'audit_unavailable' | 'audit_violation')
  | `${keyof typeof agents}_failed`
  | ('command_failed' | 'config_missing' | 'grant_malformed' | 'invalid_schema')
  | ('login_expiring' | 'login_missing' | 'model_map_missing' | 'model_not_enabled')
  | ('model_unmapped' | 'model_unresolved' | 'runtime_path_overlap' | 'worker_busy')
  | ('claude_settings_invalid' | 'routing_unsupported' | 'routing_untrusted')
  | ('worker_failed' | 'worker_limit_reached' | 'worker_model_unavailable')
  | ('worker_result_invalid' | 'worker_timeout' | 'worktree_busy' | 'worktree_changed')

type IssuesCode =
  | ('closed_issue' | 'io_error' | 'issue_key_conflict' | 'missing_evidence')
  | ('no_reporting_module' | 'not_a_project' | 'open_issue' | 'stale_issue' | 'unknown_issue')
  | ('unknown_owner' | 'unreadable_registry' | 'usage')

type KernelCode =
  | ('binding_invalid' | 'check_timed_out' | 'commit_failed' | 'commit_rewritten')
  | (
      | 'detached_head'
      | 'operation_in_progress'
      | 'index_unrecorded'
      | 'inputs_changed'
      | 'measurement_failed'
    )
  | ('merge_incomplete' | 'no_node' | 'stage_failed' | 'staged_unvalidated')
  | ('uncommitted_change' | 'unknown_node' | 'wrong_branch')

type MethodCode =
  | ('no_pull_request' | 'reviews_unreadable')
  | ('base_in_module_scope' | 'change_unobservable' | 'checks_unavailable' | 'dry_run')
  | ('fresh_workspace_required' | 'grant_unavailable' | 'inconsistent_assessment')
  | ('inconsistent_description' | 'inconsistent_proposal' | 'inconsistent_review')
  | ('instruction_unreadable' | 'issues_unreadable' | 'issues_unreported' | 'iteration_mismatch')
  | ('new_structural_errors' | 'no_base' | 'not_deliverable' | 'not_ready' | 'nothing_to_deliver')
  | ('outside_modules' | 'panel_incomplete' | 'panel_short' | 'plan_unreadable')
  | ('report_unaccounted' | 'review_incomplete' | 'scaffold_invalid' | 'structural_error')
  | ('unbound_path' | 'unknown_modules' | 'unresolved_base' | 'unresolved_basis')
  | ('check_loosened' | 'not_proved' | 'proof_lost' | 'scenario_failed' | 'test_skipped')
  | ('changes_required' | 'not_acceptable' | 'unverified_scenarios')
  | ('nothing_to_answer' | 'nothing_to_continue' | 'rule_loosened')
  | ('confirmation_needed' | 'rounds_used' | 'task_running')

type SpecCode =
  | ('already_initialized' | 'binds_external' | 'binds_installed' | 'binds_spec' | 'breaks_specs')
  | ('id_taken' | 'invalid_baseline' | 'invalid_contract' | 'invalid_edges' | 'invalid_id')
  | ('invalid_metadata' | 'invalid_path' | 'invalid_proposal' | 'invalid_registry')
  | ('invalid_site' | 'invalid_task_type' | 'invalid_title' | 'no_modules' | 'not_initialized')
  | ('outside_root' | 'parent_needed' | 'path_ignored' | 'path_in_use' | 'path_owned')
  | ('protocol_mismatch' | 'shared_file' | 'spec_in_collection' | 'specs_busy' | 'specs_changed')
  | ('title_taken' | 'unknown_scenario' | 'unmarkable_test' | 'unsound_division')
  | ('import_forbidden' | 'listen_failed' | 'unknown_rule')
  | ('unsupported_profile' | 'unwritable_file')
  | ('invalid_promise' | 'module_needed' | 'nothing_to_import' | 'unknown_promise')

type WorkflowCode =
  | ('awaiting_decision' | 'incomplete' | 'invalid_answers' | 'no_workflow' | 'step_blocked')
  | ('step_failed' | 'step_lost' | 'step_ok' | 'step_refused' | 'step_rejected' | 'step_running')
  | ('workflow_busy' | 'workflow_conflict')
