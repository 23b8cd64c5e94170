package dev.headrace.cluster.login;

/**
 * What the tokens that the cluster issues are signed with, for a while.
 *
 * @param number from 1; a token names it
 */
public record TokenKey(long number, Secret secret, long madeAtMs) {}
