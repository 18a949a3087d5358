"""The 17 standard text gates. What makes each one fire is in `rules/<gate id>.txt`."""

from pytest_gates.registry.text.gate import text_gate

is_math = text_gate("is_math")
is_code = text_gate("is_code")
has_temporal_relation = text_gate("has_temporal_relation")
has_spatial_relation = text_gate("has_spatial_relation")
has_causal_relation = text_gate("has_causal_relation")
has_entity_reference = text_gate("has_entity_reference")
has_coreference = text_gate("has_coreference")
has_quantity = text_gate("has_quantity")
has_logical_negation = text_gate("has_logical_negation")
has_comparison = text_gate("has_comparison")
has_planning = text_gate("has_planning")
has_constraint = text_gate("has_constraint")
has_state_change = text_gate("has_state_change")
has_ownership_transfer = text_gate("has_ownership_transfer")
has_social_intent = text_gate("has_social_intent")
requires_external_knowledge = text_gate("requires_external_knowledge")
requires_synthesis_only = text_gate("requires_synthesis_only")
