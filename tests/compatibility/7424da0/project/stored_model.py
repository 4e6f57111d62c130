def answer(prompt):
    with open("requests.log", "a") as log:
        log.write("asked\n")
    return "B"
