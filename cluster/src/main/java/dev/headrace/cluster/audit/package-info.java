/**
 * How administrative changes get into the audit log. A handler or route makes each change through the {@link
 * dev.headrace.cluster.audit.Auditor} of its caller.
 */
@NullMarked
package dev.headrace.cluster.audit;

import org.jspecify.annotations.NullMarked;
