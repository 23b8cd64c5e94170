package dev.headrace.client;

import java.util.ArrayList;
import java.util.List;

/** A listener that writes down what it hears of claims and of the lease. */
class Transcript implements ClaimListener {
    private final List<String> lines = new ArrayList<>();

    /** What has been heard since this was last called. */
    List<String> take() {
        List<String> taken = List.copyOf(lines);
        lines.clear();
        return taken;
    }

    boolean has(String line) {
        return lines.contains(line);
    }

    @Override
    public void onClaimed(Claim claim) {
        lines.add("claimed " + claim.partition() + " at " + claim.startOffset());
    }

    @Override
    public void onMoved(Claim claim) {
        lines.add("moved " + claim.partition() + " to " + claim.startOffset());
    }

    @Override
    public void onReleasing(Claim claim) {
        lines.add("releasing " + claim.partition());
    }

    @Override
    public void onLost(Claim claim) {
        lines.add("lost " + claim.partition());
    }

    @Override
    public void onSuspended() {
        lines.add("suspended");
    }

    @Override
    public void onResumed() {
        lines.add("resumed");
    }
}
