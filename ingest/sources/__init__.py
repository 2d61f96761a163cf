"""Link sources: GDELT and the outlets' feeds."""
