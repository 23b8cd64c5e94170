package dev.headrace.replication.simulation;

/** One transaction, which tries to carry out an order. Every witness of its outcome has to say the same. */
final class Transfer {
    final int id;
    final Desk desk;
    final Desk.Order order;

    /** Whether its teller has asked for a commit, which it does only once everything is acknowledged. */
    boolean commitAsked;

    /** Whether its teller has begun another under the same epoch. */
    boolean followed;

    private final Bank bank;
    private String firstWitness;
    private boolean committed;

    Transfer(Bank bank, int id, Desk desk, Desk.Order order) {
        this.bank = bank;
        this.id = id;
        this.desk = desk;
        this.order = order;
    }

    void witness(boolean commit, String witness) {
        if (firstWitness != null) {
            if (commit != committed) {
                bank.fail(
                        "%s has %s by %s, but not by %s",
                        this, committed ? "committed" : "aborted", firstWitness, witness);
            }
            return;
        }
        firstWitness = witness;
        committed = commit;
        if (commit && !commitAsked) {
            bank.fail("%s is committed by %s, which its producer has not asked for", this, witness);
        }
        Transfer earlier = commit ? desk.noteCommitted(this) : null;
        if (earlier != null) {
            bank.fail("%s has committed, and so has %s", this, earlier);
        }
    }

    @Override
    public String toString() {
        return "transfer " + id + " (order " + order.number() + " of " + desk.name + ")";
    }
}
