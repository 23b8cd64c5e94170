/** How seeds find each other and agree, once, on the cluster that they form. */
@NullMarked
package dev.headrace.cluster.forming;

import org.jspecify.annotations.NullMarked;
