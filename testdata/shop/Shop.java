package com.shop;

import java.util.*;

/** The leaking program of docs/walkthrough.md, and the manual's app.jar. Usage: Shop [VISITS] */
public class Shop {
    static final Catalog CATALOG = new Catalog();
    static final Map<Customer, Session> SESSIONS = new HashMap<>();

    static Session logIn(Customer customer) {
        Session session = new Session(customer);
        SESSIONS.put(customer, session);
        CATALOG.listeners.add(session.cart);
        return session;
    }

    static void logOut(Session session) {
        SESSIONS.remove(session.customer);
        session.open = false;
    }

    public static void main(String[] args) {
        int visits = args.length > 0 ? Integer.parseInt(args[0]) : 500;
        for (int visit = 0; visit < visits; visit++) {
            Session session = logIn(new Customer("user" + visit + "@example.com"));
            session.cart.orders.add(new Order());
            session.render();
            if (visit >= 3) logOut(session); // the first three customers stay
        }
    }
}

class Catalog {
    /** The carts to tell when a price changes. */
    final List<Cart> listeners = new ArrayList<>();
}

class Customer {
    final String email;

    Customer(String email) {
        this.email = email;
    }
}

class Order {
    String status = "OPEN";
}

class Cart {
    final Session session;
    final List<Order> orders = new ArrayList<>();

    Cart(Session session) {
        this.session = session;
    }
}

class Session {
    final Customer customer;
    final Cart cart = new Cart(this);
    boolean open = true;
    byte[] page;

    Session(Customer customer) {
        this.customer = customer;
    }

    void render() {
        page = new byte[16 * 1024];
    }
}
