"""Gives the new database its first rows, and its user the French interface."""

from itertools import product

from proteus import Model, config

config.set_trytond("sqlite:///shop", config_file="trytond.conf")

admin = Model.get("res.user").find([("login", "=", "admin")])[0]
admin.language = Model.get("ir.lang").find([("code", "=", "fr")])[0]
admin.save()

# Otherwise a set-up wizard opens after signing in.
for item in Model.get("ir.module.config_wizard.item").find():
    item.state = "done"
    item.save()

for name in ("Grossistes", "Particuliers"):
    Model.get("party.category")(name=name).save()

for trade, family in product(("Atelier", "Boulangerie", "Garage"), ("Blanc", "Moreau", "Petit")):
    Model.get("party.party")(name=f"{trade} {family}").save()

unit = Model.get("product.uom").find([("symbol", "=", "u")])[0]
for name in ("Chaise", "Lampe", "Table"):
    Model.get("product.template")(name=name, default_uom=unit).save()

Model.get("res.user")(name="Camille Roux", login="camille").save()
