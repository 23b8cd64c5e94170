/**
 * Decides where replicas should be. All of it is a function of an image and the nodes' loads; the controller's balancer
 * runs it and commits what it gives.
 */
@NullMarked
package dev.headrace.cluster.balance;

import org.jspecify.annotations.NullMarked;
